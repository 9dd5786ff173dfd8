"""Point clouds: uploading one, finding its walls, checking a model against it, and the results."""

from importlib.util import find_spec
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Form, Response, UploadFile

from api.pages.colourings import NOT_MODELLED, colouring
from api.pages.forms import Fields, checked
from api.pages.paging import Paging
from api.pages.plan import draw, upright
from api.pages.rendering import address
from api.pages.routes.setup import choice_options
from api.pages.visitors import AsContributor, AsReviewer, InProject
from api.shapes import download
from connector.speckle.addresses import Address
from connector.speckle.projects import list_models
from models.costing.listing import records
from models.errors import BadInput, NotFound
from models.extras import install_command
from models.scanning.checked import is_checked, is_partly_open
from models.walls import storeys
from service import estimates, files, jobs, scans
from service.enrichments import TARGET_PREFIX
from service.estimates import ExportFormat
from service.tables import Job, State

router = APIRouter(prefix="/projects/{project}/scans")

OF_CLOUD = ("file_id", "stations_file_id", "unit", "rates", "system", "classifier")
PLACEMENT = ("x", "y", "z", "turn")


@router.get("")
def scans_page(here: AsReviewer, pages: Paging) -> Response:
    found, total = scans.list_scans(
        here.service, here.member, limit=pages.limit, offset=pages.offset
    )
    has_extra = find_spec("embreex") is not None or not here.service.settings.is_embedded
    return here.page(
        "scans.html",
        jobs=found,
        total=total,
        pages=pages,
        models=_models(here),
        install_command=None if has_extra else install_command("scan"),
    )


@router.post("/upload")
def upload_cloud(
    here: AsContributor, cloud: UploadFile, stations: UploadFile | None = None
) -> Response:
    stored = {
        key: files.store_file(here.service, here.member, upload.filename, upload.file).id
        for key, upload in (("file", cloud), ("stations", stations))
        if upload and upload.filename
    }
    if "file" not in stored:
        raise BadInput("Choose a point cloud to upload.")
    return here.go(address(f"{here.base}/scans/new", **stored))


@router.get("/new")
def choose_job(here: AsContributor, file: str, stations: str | None = None) -> Response:
    return here.page(
        "scan_new.html",
        file=files.get_file(here.service, here.member, file),
        stations=stations,
        models=_models(here),
        options=choice_options(here),
    )


@router.post("/walls")
def find_walls(here: AsContributor, form: Fields) -> Response:
    given = {name: form[name] for name in (*OF_CLOUD, "publish_as") if form.get(name)}
    asked = checked(scans.FindWalls, **given, format="xlsx")
    return _follow(here, scans.start_finding_walls(here.service, here.member, asked))


@router.post("/checks")
def check_model(here: AsContributor, form: Fields) -> Response:
    given: dict[str, Any] = {name: form[name] for name in OF_CLOUD if form.get(name)}
    given |= {"url": _url(here, str(form.get("model", ""))), "dry_run": "publish" not in form}
    if any(form.get(name) for name in PLACEMENT):
        given["placement"] = [form.get(name) or 0 for name in PLACEMENT]
    asked = checked(scans.CheckScan, **given)
    return _follow(here, scans.start_check(here.service, here.member, asked))


@router.post("/simulations")
def simulate_scan(
    here: AsContributor, model: Annotated[str, Form()], preset: Annotated[str, Form()]
) -> Response:
    asked = checked(scans.Simulate, url=_url(here, model), preset=preset)
    return _follow(here, scans.start_simulation(here.service, here.member, asked))


@router.get("/jobs/{job_id}")
def result_page(
    here: AsReviewer, job_id: str, pages: Paging, storey: str | None = None
) -> Response:
    job = jobs.get_job(here.service, here.member, job_id)
    if job.kind not in scans.KINDS:
        raise NotFound(jobs.NO_JOB)
    if job.state != State.SUCCEEDED or job.kind == scans.SIMULATE:
        return here.page("scan.html", job=job, facts=None)
    estimate = estimates.open_estimate(here.service, here.member, job.id)
    facts, walls = estimate.summary(), estimate.walls
    differing = _differing(walls) if is_checked(estimate) else walls.iloc[:0]
    shown = differing.iloc[pages.rows]
    enrichment_id = job.result.get("enrichment_id")
    return here.page(
        "scan.html",
        job=job,
        facts=facts,
        enrichment=enrichment_id and jobs.get_job(here.service, here.member, enrichment_id),
        differing=records(shown.assign(number=shown.index)),
        total=len(differing),
        pages=pages,
        **_plan(here, job, walls, facts, storey),
    )


@router.get("/jobs/{job_id}/export")
def export(here: AsReviewer, job_id: str, format: ExportFormat = "xlsx") -> Response:
    content = estimates.export_estimate(here.service, here.member, job_id, format, sheet="walls")
    return download(f"scan-{job_id}.{format}", [content])


def _plan(
    here: InProject, job: Job, walls: pd.DataFrame, facts: dict[str, Any], storey: str | None
) -> dict[str, Any]:
    is_check = job.kind == scans.CHECK
    names, turn_deg = storeys(walls), upright(walls)
    keys, colours = colouring(walls, "verdict" if is_check else "code")
    if storey not in names:
        scanned = walls[walls.verdict != "unseen"] if is_check else walls
        storey = (scanned if len(scanned) else walls).storey.fillna("").value_counts().index[0]
    if is_check and facts["scan"]["unmodelled"]:
        walls = pd.concat([walls, pd.DataFrame(facts["scan"]["unmodelled"])], ignore_index=True)
        keys = keys.reindex(walls.index, fill_value=NOT_MODELLED)
    on_storey = walls[walls.storey.fillna("") == storey]

    def link(number: int) -> str:
        if not job.model_id or keys[number] == NOT_MODELLED:
            return ""
        return f"{here.base}/models/{job.model_id}/walls/{number}?estimate={job.id}"

    drawing = draw(on_storey, keys, colours, link, turn_deg)
    return {"drawing": drawing, "colours": colours, "storeys": names, "storey": storey}


def _differing(walls: pd.DataFrame) -> pd.DataFrame:
    differs = walls.verdict.isin(["missing", "moved"]) | is_partly_open(walls)
    return walls[differs].sort_values(["verdict", "cost"], ascending=[True, False])


def _models(here: InProject) -> list[tuple[str, str]]:
    listed = list_models(here.service.speckle, here.member.project_id)
    return [(one["id"], one["name"]) for one in listed if not one["name"].startswith(TARGET_PREFIX)]


def _url(here: InProject, model_id: str) -> str:
    return Address(here.member.project_id, model_id).url(here.service.speckle.url)


def _follow(here: InProject, job: Job) -> Response:
    return here.go(f"{here.base}/scans/jobs/{job.id}")
