"""Histories of finished projects, and regressions on them."""

from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import AssetOut, download
from api.versions import asset_out, versions_router
from models.forecasting.linear import Regression
from service import forecasts, histories
from service.choices import Name
from service.forecasts import RegressionRequest
from service.histories import HistorySource, Outturn
from service.registry import Kind

router = versions_router(Kind.HISTORY, "histories", "Forecasts")


class HistoryIn(HistorySource):
    name: Name = Field(examples=["housing"])


@router.post("", status_code=201)
def import_history(service: TheService, member: Contributor, body: HistoryIn) -> AssetOut:
    """Keep a table of finished projects. A known name gets a new version, of this table alone."""
    return asset_out(histories.import_history(service, member, body.name, body))


@router.post("/preview")
def preview_history(
    service: TheService, member: Contributor, body: HistorySource
) -> dict[str, Any]:
    """Which columns were found, which would be inputs, and why others would not."""
    return histories.preview_history(service, member, body)


@router.post("/regression")
def regress(service: TheService, member: Contributor, body: RegressionRequest) -> Regression:
    """Simple or multiple linear regression of the actual cost. Nothing is stored."""
    return forecasts.regress(service, member, body)


@router.post(
    "/regression/plot", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def plot_regression(service: TheService, member: Contributor, body: RegressionRequest) -> Response:
    """That regression's predicted against actual cost, and its residuals."""
    return Response(forecasts.plot_regression(service, member, body), media_type="image/png")


@router.post("/{name}/projects", status_code=201)
def record_outturn(service: TheService, member: Contributor, name: str, body: Outturn) -> AssetOut:
    """Add a project's actual cost, with the total and the quantities of a stored estimate."""
    return asset_out(histories.record_outturn(service, member, name, body))


@router.get("/{name}/projects", response_class=Response)
def export_history(service: TheService, member: Reviewer, name: str) -> StreamingResponse:
    """The version in use, as XLSX that can be corrected and imported again."""
    return download(f"{name}.xlsx", [histories.export_history(service, member, name)])
