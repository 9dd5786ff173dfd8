"""Histories of finished projects: importing one, a regression on it, and recording an outturn."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response, UploadFile
from starlette.datastructures import ImmutableMultiDict

from api.callers import TheDoor
from api.pages.forms import Fields, checked
from api.pages.rendering import address
from api.pages.scatter import plots
from api.pages.versions import (
    Shown,
    list_shelves,
    open_shelf,
    other_projects,
    path_of,
    under_way,
    versions_pages,
)
from api.pages.visitors import AsContributor, AsReviewer, InProject
from api.shapes import download
from connector.files.histories import as_table
from connector.files.history_columns import Columns
from models.errors import BadInput
from models.forecasting.history import History
from models.forecasting.methods import TITLES
from service import files, forecasts, histories, registry
from service.estimates import Issued, list_estimates
from service.forecasts import RegressionRequest
from service.histories import HistorySource, Outturn
from service.registry import Kind

router = APIRouter()
router.include_router(versions_pages(Kind.HISTORY))
FORECASTS = "/projects/{project}/forecasts"

SINGLE = ("estimate", "actual", "project", "start", "finish", "duration", "currency", "day_first")
SEVERAL = ("categories", "leave_out")
LAST_ROWS = 20


@router.get(FORECASTS)
def forecasts_page(here: AsReviewer) -> Response:
    return here.page(
        "forecasts.html",
        training=under_way(here, forecasts.TRAIN_FORECASTER),
        forecasters=list_shelves(here, Kind.FORECASTER),
        histories=list_shelves(here, Kind.HISTORY),
        issued=_priced_estimates(here),
    )


@router.post(FORECASTS + "/uploads")
def upload_history(here: AsContributor, file: UploadFile) -> Response:
    stored = files.store_file(here.service, here.member, file.filename or "", file.file)
    return here.go(f"{here.base}/forecasts/uploads/{stored.id}")


@router.get(FORECASTS + "/uploads/{file_id}")
def history_preview_page(here: AsContributor, request: Request, file_id: str) -> Response:
    file = files.get_file(here.service, here.member, file_id)
    source = _source(file_id, request.query_params)
    headers = histories.file_columns(here.service, here.member, file_id)
    try:
        found, problem = histories.preview_history(here.service, here.member, source), None
    except BadInput as error:
        found, problem = None, str(error)
    return here.page(
        "history_preview.html",
        file=file,
        name=request.query_params.get("name") or Path(file.name).stem,
        headers=headers,
        chosen=source.columns,
        found=found,
        problem=problem,
    )


@router.post(FORECASTS + "/uploads/{file_id}/check")
def check_history(here: AsContributor, file_id: str, form: Fields) -> Response:
    file = files.get_file(here.service, here.member, file_id)
    chosen = _source(file_id, form).columns.model_dump(exclude_defaults=True)
    path = f"{here.base}/forecasts/uploads/{file.id}"
    return here.go(address(path, name=form.get("name") or None, **chosen))


@router.post(FORECASTS + "/uploads/{file_id}/import")
def import_history(here: AsContributor, file_id: str, form: Fields) -> Response:
    name, source = str(form.get("name", "")), _source(file_id, form)
    asset = histories.import_history(here.service, here.member, name, source)
    return here.go(path_of(here, Kind.HISTORY, asset.name), f"{asset.title} is stored.")


@router.get(FORECASTS + "/histories/{name}")
def history_page(here: AsReviewer, door: TheDoor, name: str, number: Shown = None) -> Response:
    shelf = open_shelf(here, Kind.HISTORY, name, number)
    history = History.from_bytes(registry.read_content(here.service, shelf.shown.id))
    rows = as_table(history)[history.roles.names].tail(LAST_ROWS).iloc[::-1]
    return here.page(
        "history.html",
        shelf=shelf,
        rows=rows.astype(object).where(rows.notna(), None).to_dict("records"),
        methods=[(method.value, title.capitalize()) for method, title in TITLES.items()],
        issued=_priced_estimates(here),
        others=other_projects(here, door),
    )


@router.get(FORECASTS + "/histories/{name}/export")
def export_history(here: AsReviewer, name: str) -> Response:
    return download(f"{name}.xlsx", [histories.export_history(here.service, here.member, name)])


@router.get(FORECASTS + "/histories/{name}/regression")
def regression_page(
    here: AsContributor, name: str, inputs: Annotated[list[str] | None, Query()] = None
) -> Response:
    shelf = open_shelf(here, Kind.HISTORY, name)
    request = checked(RegressionRequest, history=name, inputs=inputs or [])
    try:
        found, problem = forecasts.regress(here.service, here.member, request), None
    except BadInput as error:
        found, problem = None, str(error)
    return here.page(
        "regression.html",
        shelf=shelf,
        found=found,
        problem=problem,
        ticked=found.inputs if found else request.inputs,
        plots=plots(found.points) if found else [],
    )


@router.post(FORECASTS + "/outturns")
def record_outturn(here: AsContributor, form: Fields) -> Response:
    fields = ("estimate_id", "actual", "project", "start", "finish")
    outturn = checked(Outturn, **{name: form.get(name, "") for name in fields})
    # As typed, so that 1.920 is read by the rules of a table's cell and not as a float.
    outturn.actual = str(form["actual"])
    name = str(form.get("history", ""))
    asset = histories.record_outturn(here.service, here.member, name, outturn)
    notice = "Recorded. Train again for forecasts to learn from it."
    return here.go(path_of(here, Kind.HISTORY, asset.name), notice)


def _source(file_id: str, typed: ImmutableMultiDict[str, Any]) -> HistorySource:
    chosen = {name: typed.get(name, "") for name in SINGLE}
    columns = checked(Columns, **chosen, **{name: typed.getlist(name) for name in SEVERAL})
    return checked(HistorySource, file_id=file_id, columns=columns)


def _priced_estimates(here: InProject) -> Sequence[Issued]:
    issued, _ = list_estimates(here.service, here.member, limit=200)
    return [one for one in issued if one.summary["total"]]
