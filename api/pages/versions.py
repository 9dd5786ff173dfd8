"""What the pages of everything in the registry share: versions, promotion, deleting, lending."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Response

from api.callers import TheDoor
from api.pages.visitors import AsContributor, AsOwner, InProject
from models.errors import Conflict, NotFound
from service import registry
from service.access import Door
from service.jobs import list_jobs
from service.registry import Kind
from service.tables import UNFINISHED, Asset, Job

PATHS = {
    Kind.RATE_BOOK: "rate-books",
    Kind.CLASSIFIER: "classifiers",
    Kind.CODE_LIST: "code-lists",
    Kind.ABBREVIATIONS: "code-lists/abbreviations",
    Kind.DATA_SET: "training/walls",
    Kind.FORECASTER: "forecasts/forecasters",
    Kind.HISTORY: "forecasts/histories",
}

Shown = Annotated[int | None, Query(ge=1, le=10**9)]
Number = Annotated[int, Form(ge=1, le=10**9)]


@dataclass(frozen=True)
class Shelf:
    """The versions of one name, newest first."""

    name: str
    path: str
    versions: Sequence[Asset]
    in_use: Asset | None
    shown: Asset

    @property
    def earlier(self) -> Asset | None:
        """The version that rolling back leads to."""
        rest = [one for one in self.versions if one is not self.in_use]
        ids = registry.ids_in_use(rest)
        return next((one for one in rest if one.id in ids), None)


def path_of(here: InProject, kind: Kind, name: str) -> str:
    return f"{here.base}/{PATHS[kind]}/{quote(name, safe='')}"


def list_shelves(here: InProject, kind: Kind) -> list[Shelf]:
    versions = registry.list_versions(here.service, here.member, kind)
    return [_shelf(here, list(named)) for _, named in groupby(versions, lambda one: one.name)]


def open_shelf(here: InProject, kind: Kind, name: str, number: int | None = None) -> Shelf:
    """Shows the version with that number, else the one in use, else the newest."""
    versions = registry.list_versions(here.service, here.member, kind, name)
    if not any(number in (None, one.number) for one in versions):
        raise NotFound(f"There is no such {kind.noun} in this project.")
    return _shelf(here, versions, number)


def _shelf(here: InProject, versions: Sequence[Asset], number: int | None = None) -> Shelf:
    newest, ids = versions[0], registry.ids_in_use(versions)
    in_use = next((one for one in versions if one.id in ids), None)
    shown = next((one for one in versions if one.number == number), in_use or newest)
    path = path_of(here, Kind(newest.kind), newest.name)
    return Shelf(newest.name, path, versions, in_use, shown)


def under_way(here: InProject, *kinds: str) -> list[Job]:
    """The jobs of these kinds that have not ended, oldest first."""
    found = [
        job
        for kind in kinds
        for job in list_jobs(here.service, [here.member.project_id], kind=kind, limit=5)[0]
        if job.state in UNFINISHED
    ]
    return sorted(found, key=lambda job: job.created_at)


def other_projects(here: InProject, door: Door) -> list[tuple[str, str]]:
    projects = door.projects(here.visit.token).items()
    others = [project for project in projects if project[0] != here.member.project_id]
    return sorted(others, key=lambda project: project[1].casefold())


def versions_pages(kind: Kind) -> APIRouter:
    """The forms of templates/versions.html."""
    router = APIRouter(prefix=f"/projects/{{project}}/{PATHS[kind]}/{{name}}")
    section = PATHS[kind].partition("/")[0]

    @router.post("/promote")
    def promote(here: AsContributor, name: str, number: Number) -> Response:
        asset = registry.promote(here.service, here.member, kind, name, number)
        return here.go(path_of(here, kind, name), f"{asset.title} is in use.")

    @router.post("/rollback")
    def roll_back(here: AsContributor, name: str, number: Number) -> Response:
        """`number` is the version that the page showed in use, so two clicks are not two steps."""
        current = registry.get_version(here.service, here.member, kind, name)
        if current.number != number:
            raise Conflict(f"{current.title} has been put in use meanwhile. Reload the page.")
        asset = registry.roll_back(here.service, here.member, kind, name)
        return here.go(path_of(here, kind, name), f"Rolled back. {asset.title} is in use.")

    @router.post("/lend")
    def lend(
        here: AsContributor, door: TheDoor, name: str, to_project: Annotated[str, Form()]
    ) -> Response:
        borrower = door.member(here.visit.token, to_project)
        asset = registry.lend(here.service, here.member, borrower, kind, name)
        notice = f"Lent. It is in use in the other project as {asset.title}."
        return here.go(path_of(here, kind, name), notice)

    @router.post("/delete")
    def delete(here: AsOwner, name: str, number: Annotated[int | None, Form()] = None) -> Response:
        registry.delete(here.service, here.member, kind, name, number)
        if registry.list_versions(here.service, here.member, kind, name):
            return here.go(path_of(here, kind, name), f"Version {number} is deleted.")
        return here.go(f"{here.base}/{section}", f"{name} is deleted.")

    return router
