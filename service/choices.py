"""What a model is classified and priced with: the names that were chosen, and their versions."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat
from sqlalchemy import func, select

from models.classification import systems
from models.costing.terms import Terms
from models.errors import BadInput
from service import registry
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset, StoredDecision

ABBREVIATIONS = "office"

Name = Annotated[str, Field(max_length=registry.LONGEST_NAME, pattern=r"^[^\x00]*$")]
_Text = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
Values = Annotated[dict[_Text, FiniteFloat | _Text], Field(max_length=300)]


class Choices(BaseModel):
    """A name stands for whichever version is in use when a job starts."""

    model_config = ConfigDict(extra="forbid")

    system: Name | None = Field(
        default=None,
        description="A built-in system or one of the project's code lists. Left out, it is the "
        "classifier's, else the one that the authored codes fit, else BIM7AA.",
        examples=["bim7aa"],
    )
    rates: Name | None = Field(default=None, description="A rate book of the project.")
    classifier: Name | None = Field(default=None, description="A classifier of the project.")
    forecaster: Name | None = Field(default=None, description="A forecaster of the project.")
    forecast_inputs: Values = Field(
        default={},
        description="What the forecaster needs that the model does not say, by column name, "
        'such as {"Duration": 14}.',
    )
    forecast_on_index: bool = Field(
        default=False, description="Whether to forecast from an estimate with an index factor."
    )
    terms: Terms = Terms()
    baseline: Name | None = Field(default=None, description="The estimate to measure against.")
    publish_costs: bool | None = Field(
        default=None,
        description="Whether enriched versions show costs to everyone who can open the project. "
        "Left out, they do unless the project is public.",
    )

    def changed(self, changes: Mapping[str, Any]) -> "Choices":
        return Choices.model_validate(self.model_dump(mode="json") | dict(changes))


class Used(BaseModel):
    id: str
    title: str


class Configuration(BaseModel):
    """All that an estimate rests on, besides the model's version."""

    system: str | None  # a built-in one; a code list is among the assets
    assets: dict[Kind, Used]
    decisions: int  # how many had been made in the project
    terms: Terms
    baseline: str | None
    costs_published: bool
    forecast_inputs: Values = {}
    forecast_on_index: bool = False


def configure(
    service: Service,
    project_id: str,
    choices: Choices,
    *,
    is_public: bool,
    pinned: Mapping[str, str] | None = None,
) -> Configuration:
    """`pinned` gives ids of versions, by kind, to use in place of the ones chosen by name."""
    assets = _assets(service, project_id, choices, pinned or {})
    return Configuration(
        system=_builtin(choices.system) if Kind.CODE_LIST not in assets else None,
        assets={kind: Used(id=asset.id, title=asset.title) for kind, asset in assets.items()},
        decisions=count_decisions(service, project_id),
        terms=choices.terms,
        baseline=choices.baseline,
        forecast_inputs=choices.forecast_inputs,
        forecast_on_index=choices.forecast_on_index,
        costs_published=not is_public if choices.publish_costs is None else choices.publish_costs,
    )


def count_decisions(service: Service, project_id: str) -> int:
    with service.transaction() as session:
        steps = select(func.count()).where(StoredDecision.project_id == project_id)
        return session.scalars(steps).one()


def _builtin(system: str | None) -> str | None:
    name = (system or "").strip().lower()
    return name if name in systems.NAMES else None


def _assets(
    service: Service, project_id: str, choices: Choices, pinned: Mapping[str, str]
) -> dict[Kind, Asset]:
    names = {
        Kind.CODE_LIST: None if _builtin(choices.system) else choices.system,
        Kind.RATE_BOOK: choices.rates,
        Kind.CLASSIFIER: choices.classifier,
        Kind.FORECASTER: choices.forecaster,
        Kind.ABBREVIATIONS: ABBREVIATIONS,
    }
    assets = {}
    with service.transaction() as session:
        for kind, name in names.items():
            if kind in pinned:
                assets[kind] = session.get_one(Asset, pinned[kind])
            elif name and (asset := registry.in_use(session, project_id, kind, name)):
                assets[kind] = asset
            elif name and kind is Kind.CODE_LIST:
                raise BadInput(
                    f"There is no code system '{name}'. Choose {', '.join(systems.NAMES)}, "
                    "or bring your own code list."
                )
            elif name and kind is not Kind.ABBREVIATIONS:
                raise BadInput(f"This project has no {kind.noun} named '{name}'.")
    return assets
