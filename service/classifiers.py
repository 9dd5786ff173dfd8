"""Stored classifiers: loading and using them, comparing versions, and previewing a promotion."""

import logging
from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from connector.speckle.people import Role
from models.classification import comparison, recipes, storage
from models.classification.data_sets import DataSet
from models.classification.recipes import Trained
from models.progress import Progress, unreported
from service import registry
from service.access import Member
from service.choices import Name
from service.code_lists import get_abbreviations, system_for
from service.data_sets import Sources, check_sources, gather
from service.decisions import current_decisions
from service.files import get_file
from service.jobs import queue_job
from service.registry import Kind
from service.runtime import Service
from service.tables import INSTALLATION, Asset, Job

log = logging.getLogger(__name__)


class Prediction(BaseModel):
    file_id: Name = Field(description="A schedule or an IFC file.", examples=["9d04b7c2e61a"])
    system: Name | None = Field(default=None, examples=["bim7aa"])
    classifier: Name | None = Field(default=None, description="Left out, the built-in knowledge.")
    format: Literal["xlsx", "csv", "ifc"] = "xlsx"


def load_classifier(service: Service, asset_id: str) -> Any:
    """What `classify` takes, of either recipe. Its `system` is the one that it was trained in."""
    return load_trained(service, asset_id).classifier


@lru_cache(maxsize=4)
def load_trained(service: Service, asset_id: str) -> Trained:
    """Checks nobody's access. The result is shared between callers, who must not change it."""
    content = registry.read_content(service, asset_id)
    if storage.is_outdated(content):
        log.warning(
            "A classifier was stored before an upgrade, and is refitted from its rows on every "
            "start. Run `wythe classifiers retrain NAME` to store the result."
        )
    return storage.unpack(content)


def load_rows(service: Service, asset: Asset) -> DataSet:
    return storage.rows_of(registry.read_content(service, asset.id))


def get_classifier(service: Service, member: Member, name: str, number: int | None = None) -> Asset:
    return registry.get_version(service, member, Kind.CLASSIFIER, name, number)


def project_of_classifier(service: Service, name: str) -> str:
    """For the operator, who need not name the project if only one has such a classifier."""
    owners = select(Asset.project_id).filter_by(kind=Kind.CLASSIFIER, name=name, deleted_at=None)
    with service.transaction() as session:
        project_ids = session.scalars(owners.distinct()).all()
    return project_ids[0] if len(project_ids) == 1 else INSTALLATION


def start_prediction(service: Service, member: Member, request: Prediction) -> Job:
    get_file(service, member, request.file_id)
    if request.system:
        system_for(service, member, request.system)
    if request.classifier:
        get_classifier(service, member, request.classifier)
    return queue_job(service, member, "predict", request.model_dump())


def start_comparison(service: Service, member: Member, name: str, first: int, second: int) -> Job:
    for number in (first, second):
        get_classifier(service, member, name, number)
    request = {"name": name, "first": first, "second": second}
    return queue_job(service, member, "compare_classifiers", request)


def compare_versions(
    service: Service,
    member: Member,
    name: str,
    numbers: tuple[int, int],
    progress: Progress = unreported,
) -> dict[str, Any]:
    assets = [get_classifier(service, member, name, number) for number in numbers]
    first, second = ((load_trained(service, one.id), load_rows(service, one)) for one in assets)
    result = asdict(comparison.compare(first, second, progress))
    return {"name": name, "numbers": list(numbers), **result}


def start_preview(
    service: Service, member: Member, name: str, number: int, sources: Sources
) -> Job:
    """`preview_promotion` as a job, for a page that must not wait for it."""
    get_classifier(service, member, name, number)
    check_sources(service, member, sources)
    request = {"name": name, "number": number, "sources": sources.model_dump()}
    return queue_job(service, member, "preview_promotion", request)


def preview_promotion(
    service: Service, member: Member, name: str, number: int, sources: Sources
) -> dict[str, Any]:
    """The codes that would change, by default in the project's own models."""
    member.require(Role.CONTRIBUTOR, "preview a promotion")
    candidate = get_classifier(service, member, name, number)
    with service.transaction() as session:
        current = registry.in_use(session, member.project_id, Kind.CLASSIFIER, name)
    check_sources(service, member, sources)
    sources = Sources(own_models=True) if sources.is_empty else sources
    data = gather(service, member, sources, reviewed=False)
    after = load_trained(service, candidate.id)
    before = load_trained(service, current.id) if current else None

    def codes(trained: Trained | None) -> Any:
        system = (trained or after).recipe.system
        decisions = current_decisions(service, member, system.name)
        abbreviations = get_abbreviations(service, member)
        return recipes.apply(
            data, trained, system, decisions=decisions, abbreviations=abbreviations
        )

    changed = comparison.changes(data, codes(before), codes(after))
    return {
        "in_use": current.number if current else None,
        "number": number,
        "walls": len(data),
        "changed": int(changed.walls.sum()),
        "changes": changed.astype(object).where(changed.notna(), None).to_dict("records"),
    }
