"""The floor plan of one storey."""

from fastapi import APIRouter, Response

from api.pages.colourings import By, colouring
from api.pages.plan import draw, upright
from api.pages.subject import ROUTE, OnModel
from models.walls import storeys

router = APIRouter(prefix=ROUTE)


@router.get("/plan")
def plan(
    model: OnModel, storey: str | None = None, by: By = "code", wall: int | None = None
) -> Response:
    walls = model.estimate().walls
    names, on_storey = storeys(walls), walls.storey.fillna("")
    if storey not in names:
        storey = on_storey.value_counts().index[0]
    keys, colours = colouring(walls, by)
    estimate_id = model.issued.id
    drawing = draw(
        walls[on_storey == storey],
        keys,
        colours,
        lambda number: f"walls/{number}?estimate={estimate_id}",
        upright(walls),
    )
    return model.page("plan.html", drawing=drawing, storeys=names, storey=storey, by=by, wall=wall)
