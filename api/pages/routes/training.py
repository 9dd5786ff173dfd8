"""The paper's web application: Find Features, Create Classifier and Predict Labels."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from api.callers import TheDoor
from api.pages.forms import Fields, checked
from api.pages.versions import list_shelves, open_shelf, path_of, versions_pages
from api.pages.visitors import AsContributor, AsReviewer, InProject
from api.pages.wall_choice import ChosenWalls, wall_options
from api.shapes import download
from models.classification import systems
from models.classification.exploration import heat_map
from models.errors import BadInput, NotFound
from service import classifiers, data_sets, files, jobs, kept_walls, training
from service.classifiers import Prediction
from service.registry import Kind
from service.training import Training

router = APIRouter()
router.include_router(versions_pages(Kind.DATA_SET))
TRAINING = "/projects/{project}/training"

Target = Annotated[str, Query(max_length=500)]
Typed = Annotated[str, Form()]
RESULTS = {
    "train": "trained.html",
    "retrain": "trained.html",
    "predict": "predicted.html",
    "compare_classifiers": "compared.html",
    "preview_promotion": "promotion.html",
}


@router.get(TRAINING)
def training_page(here: AsReviewer, door: TheDoor) -> Response:
    return here.page(
        "training.html",
        classifiers=[one for one in list_shelves(here, Kind.CLASSIFIER) if one.in_use],
        systems=_system_options(here),
        **wall_options(here, door),
    )


@router.post(TRAINING + "/walls")
def find_features(here: AsContributor, chosen: ChosenWalls) -> Response:
    asset = kept_walls.keep_walls(here.service, here.member, chosen)
    return here.go(path_of(here, Kind.DATA_SET, asset.name))


@router.get(TRAINING + "/walls/{name}")
def features_page(here: AsContributor, name: str, target: Target = "") -> Response:
    return here.page(
        "features.html",
        shelf=open_shelf(here, Kind.DATA_SET, name),
        found=kept_walls.explore_kept(here.service, here.member, name, target or None),
        target=target,
        systems=_system_options(here),
        taken=[shelf.name for shelf in list_shelves(here, Kind.CLASSIFIER)],
    )


@router.get(TRAINING + "/walls/{name}/heat-map")
def heat_map_picture(here: AsContributor, name: str, target: Target = "") -> Response:
    found = kept_walls.explore_kept(here.service, here.member, name, target or None)
    return download("heat map.png", [heat_map(found)])


@router.get(TRAINING + "/walls/{name}/rows")
def export_walls(here: AsReviewer, name: str) -> Response:
    data = data_sets.load_data_set(here.service, here.member, name)
    return download(f"{name}.csv", [data_sets.as_csv(data)])


@router.post(TRAINING + "/walls/{name}/train")
def create_classifier(here: AsContributor, name: str, form: Fields) -> Response:
    typed = {field: form.get(field, "") for field in ("recipe", "system", "target")}
    features = form.getlist("features") if typed["recipe"] == "paper" else []
    if typed["recipe"] == "paper" and not features:
        raise BadInput("Tick at least one feature.")
    request = checked(
        Training, name=form.get("classifier", ""), data_sets=[name], features=features, **typed
    )
    job = training.start_training(here.service, here.member, request)
    return here.go(f"{here.base}/training/jobs/{job.id}")


@router.post(TRAINING + "/predict")
def predict_labels(
    here: AsContributor,
    file: UploadFile,
    classifier: Typed = "",
    system: Typed = "",
    format: Typed = "",
) -> Response:
    stored = files.store_file(here.service, here.member, file.filename or "", file.file)
    suffix = Path(stored.name).suffix.lower().removeprefix(".")
    format = format or (suffix if suffix in ("csv", "ifc") else "xlsx")
    request = checked(
        Prediction, file_id=stored.id, classifier=classifier, system=system, format=format
    )
    job = classifiers.start_prediction(here.service, here.member, request)
    return here.go(f"{here.base}/training/jobs/{job.id}")


@router.get(TRAINING + "/jobs/{job_id}")
def result_page(here: AsReviewer, job_id: str) -> Response:
    """A job's progress, and then what came of it."""
    job = jobs.get_job(here.service, here.member, job_id)
    if job.kind not in RESULTS:
        raise NotFound(jobs.NO_JOB)
    shelves = {shelf.name: shelf for shelf in list_shelves(here, Kind.CLASSIFIER)}
    return here.page(RESULTS[job.kind], job=job, shelf=shelves.get(job.request.get("name", "")))


def _system_options(here: InProject) -> list[tuple[str, str]]:
    built_in = [(name, systems.builtin(name).title) for name in systems.NAMES]
    own = [(one.name, one.name) for one in list_shelves(here, Kind.CODE_LIST) if one.in_use]
    return built_in + own
