"""Forecasters: train one, see how it tested, and forecast new projects."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from api.callers import Contributor, Reviewer, TheService
from api.shapes import JobOut, download
from api.versions import versions_router
from models.forecasting.forecaster import Forecast
from models.forecasting.training import Report
from service import forecasts
from service.forecasts import ForecasterTraining, NewProjects
from service.registry import Kind

router = versions_router(Kind.FORECASTER, "forecasters", "Forecasts")

Version = Annotated[int | None, Query(ge=1, description="Left out, the version in use.")]


@router.post("", status_code=202)
def train_forecaster(service: TheService, member: Contributor, body: ForecasterTraining) -> JobOut:
    """Compare the methods on a history, and put the chosen one in use as a new version."""
    return JobOut.model_validate(forecasts.start_training(service, member, body))


@router.get("/{name}")
def get_report(service: TheService, member: Reviewer, name: str, number: Version = None) -> Report:
    """The inputs, the comparison of methods, the back-tests and the regressions."""
    return Report.model_validate(forecasts.get_forecaster(service, member, name, number).facts)


@router.get(
    "/{name}/plot", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def plot_forecaster(
    service: TheService,
    member: Reviewer,
    name: str,
    number: Version = None,
    with_duration: bool = True,
) -> Response:
    """Predicted against actual cost, and the residuals, of projects that were held out."""
    picture = forecasts.plot_forecaster(service, member, name, number, with_duration=with_duration)
    return Response(picture, media_type="image/png")


@router.post("/{name}/forecasts")
def forecast(service: TheService, member: Reviewer, name: str, body: NewProjects) -> list[Forecast]:
    """The expected outturn of each project. Nothing is stored."""
    return forecasts.forecast(service, member, name, body)


@router.post("/{name}/forecasts/workbook", response_class=Response)
def export_forecasts(
    service: TheService, member: Reviewer, name: str, body: NewProjects
) -> StreamingResponse:
    """The projects with their forecasts beside them, as XLSX."""
    return download("forecasts.xlsx", [forecasts.export_forecasts(service, member, name, body)])
