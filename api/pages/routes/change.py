"""Why one estimate of a model differs from another."""

from fastapi import APIRouter, Response

from api.pages.charts import waterfall
from api.pages.paging import Paging
from api.pages.subject import ROUTE, OnModel
from models.costing.listing import records
from service import estimates

router = APIRouter(prefix=ROUTE)

OFFERED = 500  # estimates; an older one is chosen from the page of versions
MEANINGS = {
    "added": "new walls",
    "removed": "gone, or out of scope",
    "resized": "other quantities",
    "reclassified": "another code, type or material",
    "repriced": "other rates or factors",
    "newly priced": "had no price before",
    "no longer priced": "lost their price",
    "mark-ups": "with lump sums and VAT",
}


@router.get("/change")
def change_page(
    model: OnModel, pages: Paging, since: str | None = None, cause: str | None = None
) -> Response:
    service, member, after = model.here.service, model.here.member, model.issued
    if since:
        before: estimates.Issued | None = estimates.get_estimate(service, member, since)
    else:
        before = estimates.previous_estimate(service, member, after)
    history, _ = estimates.list_estimates(service, member, model.id, limit=OFFERED)
    offered = list({one.id: one for one in (*history, after, before) if one}.values())
    change = before and estimates.compare_estimates(service, member, after.id, before.id)
    if not change:
        return model.page("change.html", offered=offered, before=None, change=None)
    walls = change.walls[change.walls.cause == cause] if cause else change.walls
    return model.page(
        "change.html",
        offered=offered,
        before=before,
        change=change,
        steps=waterfall(change.causes),
        meanings=MEANINGS,
        cause=cause,
        walls=records(walls.iloc[pages.rows]),
        total=len(walls),
        pages=pages,
    )
