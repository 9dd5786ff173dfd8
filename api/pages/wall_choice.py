"""The part of a form that says which walls to learn from."""

from typing import Annotated, Any

from fastapi import Depends

from api.callers import TheDoor
from api.pages.forms import Fields, Uploads, checked, store_uploads
from api.pages.versions import list_shelves, other_projects
from api.pages.visitors import AsContributor, InProject
from service.access import Door
from service.data_sets import Sources
from service.estimates import list_estimates
from service.kept_walls import borrow_walls
from service.registry import Kind


def wall_options(here: InProject, door: Door) -> dict[str, Any]:
    """What the macro `choose_walls` of templates/learning.html offers."""
    return {
        "kept": list_shelves(here, Kind.DATA_SET),
        "has_models": list_estimates(here.service, here.member, limit=1)[1] > 0,
        "others": other_projects(here, door),
    }


def _chosen(here: AsContributor, door: TheDoor, form: Fields, files: Uploads = None) -> Sources:
    token, titles = here.visit.token, door.projects(here.visit.token)
    lenders = [door.member(token, str(project)) for project in form.getlist("projects")]
    borrowed = [
        borrow_walls(here.service, lender, here.member, titles.get(lender.project_id, "Project"))
        for lender in lenders
    ]
    return checked(
        Sources,
        file_ids=store_uploads(here, files),
        data_sets=[*form.getlist("data_sets"), *(asset.name for asset in borrowed)],
        own_models=form.get("own_models", ""),
    )


ChosenWalls = Annotated[Sources, Depends(_chosen)]
