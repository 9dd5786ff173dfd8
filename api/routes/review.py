"""The review queue, decisions, and the way back to the authoring tool."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import FromRow, JobOut, Limit, Offset, Page, download
from service import decisions, handback, review
from service.rate_books import TableFormat
from service.review import SeenType, SplitRule, Verdict

router = APIRouter(prefix="/api/v1/projects/{project}", tags=["Review"])

TypeState = Literal["open", "reopened", "authored", "decided"]
MOST_AT_ONCE = 5000


class TypeOut(BaseModel):
    type_name: str = Field(examples=["Ydervæg tegl 408"])
    state: TypeState
    step: int = Field(description="Send it back with a decision.")
    walls: int
    area_m2: float | None
    money: float | None
    at_risk: float
    risk_unit: Literal["money", "m2", "walls"]
    code: str | None = Field(description="That of most of the type's walls.", examples=["213"])
    label: str | None
    origin: str | None
    confidence: float | None
    reasons: str | None
    runner_up: str | None
    codes: dict[str, int] = Field(description="The number of walls with each code.")
    flag: str | None
    split: SplitRule | None = Field(description="Proposed where the walls deserve several codes.")
    decision: dict[str, Any] | None
    decided_by: str | None
    decided_at: datetime | None
    applied: bool | None = Field(description="Whether the model itself has the decided codes.")


class StepOut(FromRow):
    type_name: str
    step: int
    decision: dict[str, Any] = Field(description="Empty where the type became undecided again.")
    decided_by: str
    decided_at: datetime


@router.get("/estimates/{estimate_id}/review")
def review_queue(
    service: TheService,
    member: Reviewer,
    estimate_id: str,
    state: TypeState | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[TypeOut]:
    """One row per wall type, the most at risk first, with every decision made so far."""
    rows = review.open_review(service, member, estimate_id).rows
    rows = [row for row in rows if state in (None, row["state"])]
    return Page(items=[TypeOut(**row) for row in rows[offset : offset + limit]], total=len(rows))


@router.post("/estimates/{estimate_id}/review", status_code=204)
def decide(
    service: TheService,
    member: Contributor,
    estimate_id: str,
    decisions: Annotated[list[Verdict], Body(embed=True, max_length=MOST_AT_ONCE)],
) -> None:
    """Accept, correct, split or exclude types, all or none. A burst gives one new version."""
    review.decide(service, member, estimate_id, decisions)


@router.post("/estimates/{estimate_id}/review/undo", status_code=204)
def undo(
    service: TheService,
    member: Contributor,
    estimate_id: str,
    types: Annotated[list[SeenType], Body(embed=True, max_length=MOST_AT_ONCE)],
) -> None:
    """Put types back to what held before their last decision."""
    review.undo(service, member, estimate_id, types)


@router.get("/decisions")
def decision_history(
    service: TheService, member: Reviewer, system: str, limit: Limit = 100, offset: Offset = 0
) -> Page[StepOut]:
    """Who decided what and when, in one code system, newest first."""
    steps = decisions.history(service, member, system)
    page = sorted(steps, key=lambda step: step.decided_at, reverse=True)[offset : offset + limit]
    return Page(items=[StepOut.model_validate(step) for step in page], total=len(steps))


@router.get("/estimates/{estimate_id}/type-sheet", response_class=Response)
def type_sheet(
    service: TheService, member: Reviewer, estimate_id: str, format: TableFormat = "xlsx"
) -> Response:
    """The code of each wall type, and what is left to do in the authoring tool."""
    sheet = handback.export_type_sheet(service, member, estimate_id, format)
    return download(f"type codes.{format}", [sheet])


@router.get("/estimates/{estimate_id}/revit-codes", response_class=Response)
def revit_codes(service: TheService, member: Reviewer, estimate_id: str) -> Response:
    """The code system, as Revit's assembly code file."""
    return download(
        "assembly codes.txt", [handback.export_revit_codes(service, member, estimate_id)]
    )


@router.post("/estimates/{estimate_id}/coded-ifc", status_code=202)
def coded_ifc(
    service: TheService,
    member: Contributor,
    estimate_id: str,
    file_id: Annotated[str, Body(description="The uploaded IFC file.", examples=["9d04b7c2e61a"])],
    predicted: Annotated[bool, Body(description="Also add codes that nobody reviewed.")] = False,
) -> JobOut:
    """Add classification references to an IFC file. The job's result names the new file."""
    job = handback.request_coded_ifc(service, member, estimate_id, file_id, predicted=predicted)
    return JobOut.model_validate(job)
