"""A model's estimate: the overview, its versions, the bill, its walls and the exports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.pages.charts import trend
from api.pages.colourings import code_colours
from api.pages.paging import Paging
from api.pages.rendering import redirect
from api.pages.subject import ROUTE, OnModel, Subject
from api.shapes import download
from connector.files.estimate_sheets import Sheet, addition_title
from connector.speckle.addresses import Address
from connector.speckle.projects import get_version
from models.costing.listing import records, select_walls
from models.errors import NotFound
from service import estimates
from service.estimates import ExportFormat
from service.jobs import ENRICH, get_job, list_jobs
from service.tables import UNFINISHED, Job, State

router = APIRouter(prefix=ROUTE)

CHARTED = 200  # estimates
FILTERS = {
    "code": "Code",
    "storey": "Level",
    "type_name": "Type",
    "origin": "Origin",
    "status": "Status",
}


@router.get("")
def overview(model: OnModel) -> Response:
    service, member = model.here.service, model.here.member
    job = _job_to_mention(model)
    if model.shown is None:
        return model.page("model_empty.html", job=job)
    issued = model.issued
    history, _ = estimates.list_estimates(service, member, model.id, limit=CHARTED)
    baseline = model.watch and model.watch.choices["baseline"]
    return model.page(
        "overview.html",
        job=job,
        result=get_job(service, member, issued.id).result,
        trend=trend(history[::-1], issued),
        previous=estimates.previous_estimate(service, member, issued),
        baseline=baseline and estimates.get_estimate(service, member, baseline),
        colours=code_colours([row["code"] for row in issued.summary["by_code"] if row["code"]]),
    )


@router.get("/versions")
def versions(model: OnModel, pages: Paging) -> Response:
    found, total = estimates.list_estimates(
        model.here.service, model.here.member, model.id, limit=pages.limit, offset=pages.offset
    )
    return model.page("model_versions.html", history=found, total=total, pages=pages)


@router.get("/bill")
def bill(model: OnModel, pages: Paging, code: str | None = None) -> Response:
    lines = [line for line in model.estimate().lines if code in (None, line.code or "")]
    additions = [(addition_title(one), one["amount"]) for one in model.issued.summary["additions"]]
    return model.page(
        "bill.html",
        lines=lines[pages.rows],
        total=len(lines),
        pages=pages,
        additions=additions,
        code=code,
    )


@router.get("/walls")
def walls(
    model: OnModel,
    pages: Paging,
    line: int | None = None,
    overlapping: bool = False,
    noted: bool = False,
    search: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    estimate, query = model.estimate(), model.here.request.query_params
    equal = {column: query[column] for column in FILTERS if column in query}
    found = select_walls(
        estimate, line=line, equal=equal, overlapping=overlapping, search=search.strip()
    )
    if noted:
        found = found[found.doubts.notna()]
    shown = found.iloc[pages.rows]
    filters = [(column, f"{FILTERS[column]}: {value or 'none'}") for column, value in equal.items()]
    filters += [("line", f"Bill line {line}")] if line else []
    filters += [("overlapping", "Overlapping")] if overlapping else []
    filters += [("noted", "With a note")] if noted else []
    return model.page(
        "walls.html",
        walls=records(shown.assign(number=shown.index)),
        total=len(found),
        pages=pages,
        filters=filters,
        line=line and estimate.lines[line - 1],
        search=search,
    )


@router.get("/walls/{number}")
def wall(model: OnModel, number: int) -> Response:
    estimate = model.estimate()
    if not 0 <= number < len(estimate.walls):
        raise NotFound("The estimate has no such wall.")
    charges = estimate.charges[estimate.charges.wall == number]
    return model.page(
        "wall.html",
        wall=records(estimate.walls.iloc[[number]])[0],
        number=number,
        charges=[(estimate.lines[one.line - 1], one.quantity) for one in charges.itertuples()],
    )


@router.get("/viewer")
def viewer(model: OnModel) -> Response:
    """The enriched version; of a trial run, its source."""
    speckle, issued = model.here.service.speckle, model.issued
    version_id = issued.version_id or issued.source_version_id or ""
    version = get_version(speckle, issued.project_id, version_id)
    target = Address(issued.project_id, version.model_id, version.id)
    return redirect(model.here.request, target.url(speckle.url))


@router.get("/export")
def export(
    model: OnModel, format: ExportFormat = "xlsx", sheet: Sheet = "bill", since: str | None = None
) -> Response:
    here, issued = model.here, model.issued
    content = estimates.export_estimate(
        here.service, here.member, issued.id, format, since=since, sheet=sheet
    )
    return download(f"estimate-{issued.id}.{format}", [content])


@router.get("/rate-template")
def rate_template(model: OnModel) -> Response:
    here = model.here
    sheet = estimates.export_template(
        here.service, here.member, model.issued.id, "xlsx", by_type=False
    )
    return download("rates.xlsx", [sheet])


def _job_to_mention(model: Subject) -> Job | None:
    """One that is under way, or else the newest if it left the model without a result."""
    here = model.here
    jobs, _ = list_jobs(here.service, [here.member.project_id], model_id=model.id, kind=ENRICH)
    under_way = [job for job in jobs if job.state in UNFINISHED]
    if under_way:
        return under_way[-1]
    ended = next((job for job in jobs if job.state != State.SKIPPED), None)
    return ended if ended and ended.state != State.SUCCEEDED else None
