"""Forecasters: training one, how it tested, and forecasting new projects."""

from fastapi import APIRouter, Request, Response, UploadFile

from api.callers import TheDoor
from api.pages.forms import Fields, checked
from api.pages.paging import Paging
from api.pages.rendering import address
from api.pages.scatter import plots
from api.pages.versions import Shown, open_shelf, other_projects, path_of, versions_pages
from api.pages.visitors import AsContributor, AsReviewer
from api.shapes import download
from models.errors import BadInput, NotFound
from models.forecasting.methods import TITLES
from models.forecasting.training import Report
from service import files, forecasts, jobs
from service.forecasts import ForecasterTraining, NewProjects
from service.registry import Kind
from service.tables import State

router = APIRouter()
router.include_router(versions_pages(Kind.FORECASTER))
FORECASTS = "/projects/{project}/forecasts"

VALUE = "of "  # before an input's name in the address, which keeps it apart from `number`


@router.post(FORECASTS + "/histories/{name}/train")
def train_forecaster(here: AsContributor, name: str, form: Fields) -> Response:
    facts = open_shelf(here, Kind.HISTORY, name).shown.facts
    inputs = form.getlist("inputs")
    if inputs == facts["inputs"]:
        inputs = []  # so that the report says why each other column was left out
    elif not inputs:
        inputs = [facts["columns"]["estimate"] or ""]
    request = checked(
        ForecasterTraining,
        history=name,
        name=form.get("forecaster", ""),
        method=form.get("method", ""),
        inputs=inputs,
    )
    job = forecasts.start_training(here.service, here.member, request)
    return here.go(f"{here.base}/forecasts/jobs/{job.id}")


@router.get(FORECASTS + "/jobs/{job_id}")
def training_progress_page(here: AsReviewer, job_id: str) -> Response:
    job = jobs.get_job(here.service, here.member, job_id)
    if job.kind != forecasts.TRAIN_FORECASTER:
        raise NotFound(jobs.NO_JOB)
    if job.state == State.SUCCEEDED:
        path = path_of(here, Kind.FORECASTER, job.result["name"])
        return here.go(address(path, number=job.result["number"]))
    return here.page("forecaster_job.html", job=job)


@router.get(FORECASTS + "/forecasters/{name}")
def forecaster_page(
    here: AsReviewer,
    door: TheDoor,
    request: Request,
    name: str,
    number: Shown = None,
    with_duration: bool = True,
) -> Response:
    shelf = open_shelf(here, Kind.FORECASTER, name, number)
    report, which = Report.model_validate(shelf.shown.facts), 0 if with_duration else -1
    typed = {one.name: request.query_params.get(VALUE + one.name, "") for one in report.inputs}
    forecast = problem = None
    if values := {column: value for column, value in typed.items() if value.strip()}:
        try:
            new = checked(NewProjects, values=values, number=shelf.shown.number)
            forecast = forecasts.forecast(here.service, here.member, name, new)[0]
        except BadInput as error:
            problem = str(error)
    points = forecasts.load_forecaster(here.service, shelf.shown.id).variants[which].points
    return here.page(
        "forecaster.html",
        shelf=shelf,
        report=report,
        evaluation=report.evaluations[which],
        titles=TITLES,
        plotted=points.title,
        plots=plots(points),
        prefix=VALUE,
        typed=typed,
        forecast=forecast,
        problem=problem,
        others=other_projects(here, door),
    )


@router.post(FORECASTS + "/forecasters/{name}/tables")
def upload_projects(here: AsContributor, name: str, file: UploadFile) -> Response:
    forecasts.get_forecaster(here.service, here.member, name)
    stored = files.store_file(here.service, here.member, file.filename or "", file.file)
    return here.go(f"{path_of(here, Kind.FORECASTER, name)}/tables/{stored.id}")


@router.get(FORECASTS + "/forecasters/{name}/tables/{file_id}")
def forecast_table_page(here: AsReviewer, pages: Paging, name: str, file_id: str) -> Response:
    new = checked(NewProjects, file_id=file_id)
    found = forecasts.forecast(here.service, here.member, name, new)
    shelf = open_shelf(here, Kind.FORECASTER, name)
    flagged = [one.flags for one in found if not one.problem]
    common = [flag for flag in next(iter(flagged), []) if all(flag in each for each in flagged)]
    return here.page("forecast_table.html", shelf=shelf, found=found, common=common, pages=pages)


@router.get(FORECASTS + "/forecasters/{name}/tables/{file_id}/export")
def export_forecasts(here: AsReviewer, name: str, file_id: str) -> Response:
    new = checked(NewProjects, file_id=file_id)
    content = forecasts.export_forecasts(here.service, here.member, name, new)
    return download("forecasts.xlsx", [content])
