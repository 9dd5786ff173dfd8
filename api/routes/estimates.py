"""Stored estimates: their summary, bill and walls, the change between two, and exports."""

from datetime import datetime
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Path, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from api.callers import Reviewer, TheService
from api.shapes import FromRow, Limit, Offset, Page, download
from connector.files.estimate_sheets import Sheet
from models.costing.bill import Line
from models.costing.change import Change
from models.costing.listing import records, select_walls
from models.errors import NotFound
from service import estimates
from service.estimates import ExportFormat
from service.rate_books import TableFormat

router = APIRouter(prefix="/api/v1/projects/{project}/estimates", tags=["Estimates"])

Json = dict[str, Any]
EstimateId = Annotated[str, Path(description="The id of the job that made it.")]
Since = Annotated[
    str | None, Query(description="Another estimate's id. Left out, the model's one before.")
]


class EstimateOut(FromRow):
    id: str = Field(examples=["5c1f0e7a93b2"])
    model_id: str
    model_name: str
    source_version_id: str | None
    version_id: str | None = Field(description="The enriched version.")
    version_created_at: datetime
    issued_at: datetime
    dry_run: bool
    configuration: Json
    summary: Json = Field(
        description="Totals, coverage, overlaps, warnings, and the money by code, storey and "
        "origin. Amounts are decimal text.",
        examples=[{"walls": 312, "total": "1843200.50", "currency": "EUR", "complete": True}],
    )


class PricedPage(BaseModel):
    total: int = Field(description="The number of items on all pages together.")
    currency: str | None
    sample_rates: bool = Field(description="True if the amounts rest on invented rates.")


class LinesOut(PricedPage):
    items: list[Line]


class RowsOut(PricedPage):
    items: list[Json]


class WallFilter(BaseModel):
    """An empty value finds the walls that have none."""

    line: int | None = Field(default=None, description="Adds `line_quantity` and `amount`.")
    status: Literal["priced", "no rate", "unclassified", "unmeasured", "excluded"] | None = None
    code: str | None = None
    storey: str | None = None
    type_name: str | None = None
    origin: str | None = None
    overlapping: bool = False
    search: str = Field(default="", max_length=200, description="Part of a type's name or an id.")
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


class CauseOut(BaseModel):
    cause: str = Field(examples=["resized"])
    walls: int | None
    amount: str | None = Field(examples=["-1204.50"])


class ChangeOut(BaseModel):
    before: str | None
    after: str | None
    currency: str | None
    difference: str | None = Field(description="The causes' amounts add up to it exactly.")
    causes: list[CauseOut]
    area_difference_m2: float
    partial_publish: str | None = Field(description="A warning, if many walls went missing.")
    sample_rates: bool
    one_line: str


@router.get("")
def list_estimates(
    service: TheService,
    member: Reviewer,
    model_id: str | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Offset = 0,
) -> Page[EstimateOut]:
    """The project's published estimates, or one model's, newest first."""
    found, total = estimates.list_estimates(service, member, model_id, limit=limit, offset=offset)
    return Page(items=[EstimateOut.model_validate(issued) for issued in found], total=total)


@router.get("/{estimate}")
def get_estimate(service: TheService, member: Reviewer, estimate: EstimateId) -> EstimateOut:
    """The summary, and what the estimate was made from."""
    return EstimateOut.model_validate(estimates.get_estimate(service, member, estimate))


@router.get("/{estimate}/lines")
def list_lines(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    limit: Limit = 1000,
    offset: Offset = 0,
) -> LinesOut:
    """The bill. A line's number leads to its walls."""
    opened = estimates.open_estimate(service, member, estimate)
    items = opened.lines[offset : offset + limit]
    return LinesOut(items=items, total=len(opened.lines), **_money_facts(opened.summary()))


@router.get("/{estimate}/breakdown")
def get_breakdown(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    by: Literal["code", "storey", "type_name", "origin", "source_model"] = "type_name",
) -> RowsOut:
    """Walls, area and money by group. The amounts add up to the summary's `walls_total`."""
    opened = estimates.open_estimate(service, member, estimate)
    groups = opened.breakdown(by)
    return RowsOut(items=groups, total=len(groups), **_money_facts(opened.summary()))


@router.get("/{estimate}/walls")
def list_walls(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    only: Annotated[WallFilter, Query()],
) -> RowsOut:
    """Every wall with its status, quantity and cost, or those of one line or group."""
    opened = estimates.open_estimate(service, member, estimate)
    named = {"status", "code", "storey", "type_name", "origin"}
    equal = only.model_dump(include=named, exclude_none=True)
    walls = select_walls(
        opened, line=only.line, equal=equal, overlapping=only.overlapping, search=only.search
    )
    return _page(walls, only.limit, only.offset, opened.summary())


@router.get("/{estimate}/change")
def get_change(
    service: TheService, member: Reviewer, estimate: EstimateId, since: Since = None
) -> ChangeOut:
    """Why this estimate differs from another one of the project."""
    change = _found(estimates.compare_estimates(service, member, estimate, since))
    return ChangeOut(**change.summary())


@router.get("/{estimate}/change/walls")
def list_changed_walls(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    since: Since = None,
    cause: str | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> RowsOut:
    """One row for each wall and cause, the largest amounts first."""
    change = _found(estimates.compare_estimates(service, member, estimate, since))
    walls = change.walls if cause is None else change.walls[change.walls.cause == cause]
    return _page(walls, limit, offset, change.summary())


@router.get("/{estimate}/export")
def export_estimate(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    format: ExportFormat = "xlsx",
    since: Since = None,
    sheet: Annotated[Sheet, Query(description="The one table of a CSV file.")] = "bill",
) -> StreamingResponse:
    """The estimate as a workbook, CSV, JSON, Turtle or JSON-LD, all with the same totals."""
    content = estimates.export_estimate(service, member, estimate, format, since=since, sheet=sheet)
    return download(f"estimate-{estimate}.{format}", [content])


@router.get("/{estimate}/template")
def export_template(
    service: TheService,
    member: Reviewer,
    estimate: EstimateId,
    format: TableFormat = "xlsx",
    by_type: bool = False,
) -> StreamingResponse:
    """The model's codes and quantities as a rate book that only lacks the rates."""
    content = estimates.export_template(service, member, estimate, format, by_type=by_type)
    return download(f"rates.{format}", [content])


def _found(change: Change | None) -> Change:
    if change is None:
        raise NotFound("This is the model's first estimate. Name one to compare with in 'since'.")
    return change


def _money_facts(summary: Json) -> Json:
    return {"currency": summary["currency"], "sample_rates": summary["sample_rates"]}


def _page(rows: pd.DataFrame, limit: int, offset: int, summary: Json) -> RowsOut:
    items = records(rows.iloc[offset : offset + limit])
    return RowsOut(items=items, total=len(rows), **_money_facts(summary))
