"""A project's models."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.pages.visitors import AsReviewer
from connector.speckle.projects import LARGEST_PAGE, list_models
from service.enrichments import TARGET_PREFIX
from service.estimates import latest_estimate
from service.watches import list_watches

router = APIRouter()


@router.get("/projects/{project}")
def project_page(here: AsReviewer, search: Annotated[str, Query(max_length=200)] = "") -> Response:
    service, member = here.service, here.member
    watches, _ = list_watches(service, [member.project_id])
    taken = {watch.model_id for watch in watches}
    listed = list_models(service.speckle, member.project_id, search.strip())
    return here.page(
        "project.html",
        watched=[(watch, latest_estimate(service, member, watch.model_id)) for watch in watches],
        others=[
            model
            for model in listed
            if model["id"] not in taken and not model["name"].startswith(TARGET_PREFIX)
        ],
        search=search,
        can_search=bool(search) or len(listed) == LARGEST_PAGE,
    )
