"""The visitor's projects."""

from fastapi import APIRouter, Response

from api.callers import TheDoor
from api.pages.visitors import SignedIn
from service.watches import list_watches

router = APIRouter()


@router.get("/")
def projects_page(here: SignedIn, door: TheDoor) -> Response:
    names = door.projects(here.visit.token)
    watched: dict[str, list[str]] = {project_id: [] for project_id in names}
    for watch in list_watches(here.service, names)[0]:
        watched[watch.project_id].append(watch.model_name)
    order = sorted(names, key=lambda one: (not watched[one], names[one].casefold()))
    return here.page("projects.html", projects=[(one, names[one], watched[one]) for one in order])
