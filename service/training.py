"""Training a new version of a classifier, and putting it in use if it is the better one."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from pydantic import Field

from models import estimators
from models.classification import comparison, recipes, storage
from models.classification.data_sets import CODE, DataSet, updated
from models.classification.recipes import Recipe, RecipeName, Trained
from models.classification.systems import CodeSystem
from models.errors import BadInput
from models.progress import Progress
from service import registry
from service.access import Member
from service.choices import Name
from service.classifiers import get_classifier, load_rows, load_trained
from service.code_lists import get_abbreviations, system_for
from service.data_sets import Sources, Text, about, check_sources, gather
from service.jobs import queue_job
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset, Job


class Training(Sources):
    name: Name = Field(examples=["office"])
    recipe: RecipeName | None = Field(
        default=None, description="Left out, `auto`, unless a feature is a column it does not know."
    )
    system: Name | None = Field(
        default=None, description="Left out, the one that the codes fit, else a list of their own."
    )
    target: Text | None = Field(default=None, description="Left out, the assembly code.")
    features: list[Text] = Field(default=[], max_length=2000, description="Left out, all useful.")
    seed: int = Field(default=0, ge=0, lt=2**32)


class Retraining(Sources):
    """The rows and the recipe of the version in use, and these walls as well."""

    name: Name


def start_training(service: Service, member: Member, request: Training | Retraining) -> Job:
    request.name = registry.check_name(request.name)
    check_sources(service, member, request)
    if isinstance(request, Retraining):
        get_classifier(service, member, request.name)
        return queue_job(service, member, "retrain", request.model_dump())
    if request.is_empty:
        raise BadInput("Name a file, a model or a data set to learn from.")
    if request.system:
        system_for(service, member, request.system)
    return queue_job(service, member, "train", request.model_dump())


def train(
    service: Service,
    member: Member,
    request: Training,
    progress: Progress,
    still_wanted: Callable[[], None],
) -> dict[str, Any]:
    """`still_wanted` is called just before the version is stored, and raises if it is not."""
    system = system_for(service, member, request.system) if request.system else None
    named = tuple(filter(None, [request.target, *request.features]))
    data = gather(service, member, request, system=system, expect=named, progress=progress)
    recipe, notes = recipes.plan(
        data,
        request.recipe,
        system=system,
        target=request.target,
        features=request.features,
        seed=request.seed,
        abbreviations=get_abbreviations(service, member),
    )
    result = _new_version(service, member, request.name, (recipe, data), progress, still_wanted)
    return result | {"notes": notes}


def retrain(
    service: Service,
    member: Member,
    request: Retraining,
    progress: Progress,
    still_wanted: Callable[[], None],
) -> dict[str, Any]:
    content = registry.read_content(service, get_classifier(service, member, request.name).id)
    earlier, data = storage.recipe_of(content), storage.rows_of(content)
    notes = []
    if not request.is_empty:
        more = gather(service, member, request, system=earlier.system, progress=progress)
        again = sorted(set(more.projects) & set(data.projects))
        notes = [f'The earlier walls of "{project}" were replaced.' for project in again]
        data = updated(data, more)
    recipe, remarks = recipes.plan(
        data,
        earlier.name,
        system=_unless_made_of_labels(earlier.system),
        target=None if earlier.target == CODE else earlier.target,
        features=earlier.features,
        seed=earlier.seed,
        abbreviations={**earlier.abbreviations, **get_abbreviations(service, member)},
    )
    result = _new_version(service, member, request.name, (recipe, data), progress, still_wanted)
    return result | {"notes": notes + remarks}


def _unless_made_of_labels(system: CodeSystem) -> CodeSystem | None:
    """A list without titles came from the rows, and must grow with them."""
    return system if any(system.codes.values()) else None


def _new_version(
    service: Service,
    member: Member,
    name: str,
    lesson: tuple[Recipe, DataSet],
    progress: Progress,
    still_wanted: Callable[[], None],
) -> dict[str, Any]:
    recipe, data = lesson
    with service.transaction() as session:
        current = registry.in_use(session, member.project_id, Kind.CLASSIFIER, name)
    content = registry.read_content(service, current.id) if current else None
    is_same = content is not None and _is_same(content, recipe, data)
    if current and content and is_same and not storage.is_outdated(content):
        return _result(current, True, f"Nothing is new since {current.title}, which stays in use.")
    previous = load_trained(service, current.id) if current and not is_same else None
    trained = recipes.train(data, recipe, previous, _between(progress, 0.1, 0.7))
    facts = _facts(trained, data)
    if current is None or previous is None:
        promoted = True
        why = "It is the same classifier, refitted after an upgrade." if current else ""
    elif not comparison.is_comparable(previous.recipe, recipe):
        promoted, why = False, f"{current.title} has another code system or target."
    else:
        before = previous, load_rows(service, current)
        scores = comparison.compare(before, (trained, data), _between(progress, 0.7, 0.95))
        facts["comparison"] = {"with": current.number, **asdict(scores)}
        promoted = scores.second > scores.first
        why = (
            f"On {scores.types} held-out wall types it scores {scores.second:.1%}, "
            f"and {current.title} {scores.first:.1%}."
        )
    content = storage.pack(trained, data)
    still_wanted()
    asset = registry.add_version(
        service, member, Kind.CLASSIFIER, name, content, facts, promote=promoted
    )
    state = "is in use." if promoted else "is stored, but not in use."
    return _result(asset, promoted, f"{asset.title} {state} {why}".strip())


def _is_same(content: bytes, recipe: Recipe, data: DataSet) -> bool:
    rows = DataSet.from_bytes(data.to_bytes())
    return storage.recipe_of(content) == recipe and storage.rows_of(content).holds_same(rows)


def _facts(trained: Trained, data: DataSet) -> dict[str, Any]:
    recipe = trained.recipe
    return {
        "recipe": recipe.name,
        "system": recipe.system.name,
        "target": data.title(recipe.target),
        "features": [data.title(feature) for feature in recipe.features],
        "seed": recipe.seed,
        **about(data),
        "classes": recipes.labels_of(data, recipe).value_counts().to_dict(),
        "scores": trained.classifier.scores,
        "libraries": estimators.libraries(),
    }


def _result(asset: Asset, in_use: bool, verdict: str) -> dict[str, Any]:
    identity = {"name": asset.name, "number": asset.number, "in_use": in_use, "verdict": verdict}
    return identity | asset.facts


def _between(progress: Progress, start: float, end: float) -> Progress:
    return lambda stage, share: progress(stage, start + share * (end - start))
