"""The model that a page is about, and the estimate of it that is shown."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Response

from api.callers import TheDoor
from api.pages.rendering import address
from api.pages.visitors import AsReviewer, InProject
from connector.speckle.addresses import is_id
from connector.speckle.people import Role
from connector.speckle.projects import get_model
from models.costing.estimate import Estimate
from models.errors import NotFound
from service import estimates
from service.access import Door
from service.estimates import Issued
from service.jobs import ENRICH, list_jobs
from service.tables import State, Watch
from service.watches import list_watches

ROUTE = "/projects/{project}/models/{model_id}"


@dataclass(frozen=True)
class Subject:
    here: InProject
    id: str
    name: str
    watch: Watch | None
    shown: Issued | None  # the one asked for, else the latest, else the last trial run
    is_latest: bool
    may_watch: bool

    @property
    def issued(self) -> Issued:
        if self.shown is None:
            raise NotFound("This model has no estimate yet. Make a trial run, or watch it.")
        return self.shown

    def estimate(self) -> Estimate:
        return estimates.open_estimate(self.here.service, self.here.member, self.issued.id)

    def link(self, path: str = "", **query: object) -> str:
        """To another page of this model. An earlier estimate stays the one that is shown."""
        kept = {"estimate": None if self.is_latest else self.issued.id}
        return address(f"{self.here.base}/models/{self.id}{path}", **kept | query)

    def exact_link(self, path: str, **query: object) -> str:
        """For what must mean this very estimate, even if a newer one has come in meanwhile."""
        return self.link(path, estimate=self.issued.id, **query)

    def page(self, template: str, /, **values: Any) -> Response:
        facts = self.shown and self.shown.summary
        return self.here.page(template, model=self, issued=self.shown, facts=facts, **values)


def _subject(
    here: AsReviewer, door: TheDoor, model_id: str, estimate: str | None = None
) -> Subject:
    if not is_id(model_id):
        raise NotFound("There is no such model in this project.")
    service, member = here.service, here.member
    watch = next(iter(list_watches(service, [member.project_id], model_id=model_id)[0]), None)
    latest = estimates.latest_estimate(service, member, model_id) or _last_trial(here, model_id)
    shown = estimates.get_estimate(service, member, estimate) if estimate else latest
    if shown and shown.model_id != model_id:
        raise NotFound("That estimate is of another model.")
    known = watch or shown
    name = (
        known.model_name if known else get_model(service.speckle, member.project_id, model_id).name
    )
    return Subject(here, model_id, name, watch, shown, shown == latest, _may_watch(here, door))


OnModel = Annotated[Subject, Depends(_subject)]


def _last_trial(here: InProject, model_id: str) -> Issued | None:
    only = {"model_id": model_id, "kind": ENRICH, "state": State.SUCCEEDED}
    done, _ = list_jobs(here.service, [here.member.project_id], limit=1, offset=0, **only)
    return estimates.get_estimate(here.service, here.member, done[0].id) if done else None


def _may_watch(here: InProject, door: Door) -> bool:
    """Owners may, and so may a contributor whose own token the service runs on."""
    token = here.service.settings.speckle_token
    if here.member.role is Role.CONTRIBUTOR and token:
        return door.person(token.get_secret_value()).id == here.person.id
    return here.member.role is Role.OWNER
