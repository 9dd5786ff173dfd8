"""Training forecasters, and forecasting with them."""

import hashlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from connector.files import forecasts as tables
from connector.files.histories import read_projects, typed_table
from connector.files.tables import write_table
from connector.speckle.people import Role
from models.errors import BadInput
from models.forecasting import plots, storage, training
from models.forecasting.forecaster import Forecast, Forecaster
from models.forecasting.linear import Regression, listed
from models.forecasting.training import Recipe, RegressionRecipe
from models.progress import Progress
from service import registry
from service.access import Member
from service.choices import Name, Values
from service.files import get_file, on_disk
from service.histories import HistorySource, open_history
from service.jobs import queue_job
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset, Job

TRAIN_FORECASTER = "train_forecaster"


class RegressionRequest(HistorySource, RegressionRecipe):
    pass


class ForecasterTraining(HistorySource, Recipe):
    name: Name = Field(examples=["housing"])


class NewProjects(BaseModel):
    """An uploaded table, or the values of one project."""

    model_config = ConfigDict(extra="forbid")

    file_id: Name | None = None
    values: Values = Field(default={}, examples=[{"Estimate": 1_800_000, "Duration": 14}])
    day_first: bool | None = Field(default=None, description="Whether 01/02 is 1 February.")
    number: int | None = Field(default=None, ge=1, description="Left out, the version in use.")


def regress(service: Service, member: Member, request: RegressionRequest) -> Regression:
    member.require(Role.CONTRIBUTOR, "run a regression")
    return training.run_regression(open_history(service, member, request), request)


def plot_regression(service: Service, member: Member, request: RegressionRequest) -> bytes:
    regression = regress(service, member, request)
    return plots.draw(regression.points, regression.target)


def start_training(service: Service, member: Member, request: ForecasterTraining) -> Job:
    member.require(Role.CONTRIBUTOR, "train a forecaster")
    request.name = registry.check_name(request.name)
    training.check_trainable(open_history(service, member, request))
    return queue_job(service, member, TRAIN_FORECASTER, request.model_dump(mode="json"))


def train(
    service: Service,
    member: Member,
    request: ForecasterTraining,
    progress: Progress,
    still_wanted: Callable[[], None],
) -> dict[str, Any]:
    """The new version goes into use. The same projects and recipe give the earlier one again."""
    history = open_history(service, member, request)
    recipe = Recipe(**request.model_dump(include=set(Recipe.model_fields)))
    lesson = hashlib.sha256(history.to_bytes() + recipe.model_dump_json().encode()).hexdigest()
    where = service, member, Kind.FORECASTER, request.name
    for version in registry.list_versions(*where):
        if version.facts["lesson"] == lesson:
            return _result(registry.promote(*where, version.number), "Nothing is new since it.")
    forecaster, report = training.train(history, recipe, progress)
    facts = report.model_dump(mode="json") | {"history": request.history, "lesson": lesson}
    content = storage.pack(forecaster, history)
    still_wanted()
    return _result(registry.add_version(*where, content, facts), "")


def _result(asset: Asset, remark: str) -> dict[str, Any]:
    verdict = f"{asset.title} is in use. {remark}".strip()
    return {"name": asset.name, "number": asset.number, "verdict": verdict, **asset.facts}


def get_forecaster(service: Service, member: Member, name: str, number: int | None = None) -> Asset:
    """Its facts are a `training.Report`."""
    return registry.get_version(service, member, Kind.FORECASTER, name, number)


@lru_cache(maxsize=8)
def load_forecaster(service: Service, asset_id: str) -> Forecaster:
    return storage.unpack(registry.read_content(service, asset_id))


def plot_forecaster(
    service: Service,
    member: Member,
    name: str,
    number: int | None = None,
    *,
    with_duration: bool = True,
    file_format: str = "png",
) -> bytes:
    forecaster = load_forecaster(service, get_forecaster(service, member, name, number).id)
    variant = forecaster.variants[0 if with_duration else -1]
    return plots.draw(variant.points, forecaster.roles.actual, file_format)


def forecast(service: Service, member: Member, name: str, new: NewProjects) -> list[Forecast]:
    return forecast_table(service, member, name, new)[1]


def export_forecasts(service: Service, member: Member, name: str, new: NewProjects) -> bytes:
    """A workbook with the projects' own columns and the forecasts."""
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, "forecasts.xlsx")
        write_forecasts(*forecast_table(service, member, name, new), path)
        return path.read_bytes()


def write_forecasts(table: pd.DataFrame, forecasts: list[Forecast], path: Path) -> None:
    numbers = table.attrs["stored_numbers"]
    write_table(tables.with_forecasts(table, forecasts), path, numbers=numbers)


def forecast_table(
    service: Service, member: Member, name: str, new: NewProjects
) -> tuple[pd.DataFrame, list[Forecast]]:
    forecaster = load_forecaster(service, get_forecaster(service, member, name, new.number).id)
    if bool(new.file_id) == bool(new.values):
        raise BadInput("Give either a table of projects or the values of one.")
    if new.file_id:
        with on_disk(service, get_file(service, member, new.file_id)) as path:
            table = read_projects(path, tables.names_of(forecaster))
        if table.empty:
            raise BadInput(f"{path.name} holds no projects.")
    else:
        table = checked_values(forecaster, new.values)
    inputs = tables.read_inputs(table, forecaster, day_first=new.day_first)
    return table, forecaster.forecast(inputs)


def checked_values(forecaster: Forecaster, values: Mapping[str, float | str]) -> pd.DataFrame:
    """A misspelt name must not pass for a value that was left out."""
    table = typed_table(values)
    if unknown := tables.unknown_columns(table, forecaster):
        raise BadInput(
            f"The forecaster does not know {listed(unknown)}. "
            f"It takes {listed([one.name for one in forecaster.inputs()])}."
        )
    return table
