"""A project's classifiers: their versions and scores, retraining, comparing and promoting."""

from fastapi import APIRouter, Response

from api.callers import TheDoor
from api.pages.forms import checked
from api.pages.versions import Number, Shown, list_shelves, open_shelf, under_way, versions_pages
from api.pages.visitors import AsContributor, AsReviewer, InProject
from api.pages.wall_choice import ChosenWalls, wall_options
from api.shapes import download
from models.errors import BadInput
from service import classifiers, data_sets, training
from service.registry import Kind
from service.tables import Job
from service.training import Retraining
from service.watches import list_watches

router = APIRouter()
router.include_router(versions_pages(Kind.CLASSIFIER))
CLASSIFIERS = "/projects/{project}/classifiers"


@router.get(CLASSIFIERS)
def classifiers_page(here: AsReviewer) -> Response:
    running, shelves = under_way(here, "train", "retrain"), list_shelves(here, Kind.CLASSIFIER)
    return here.page("classifiers.html", shelves=shelves, training=running)


@router.get(CLASSIFIERS + "/{name}")
def classifier_page(here: AsReviewer, door: TheDoor, name: str, number: Shown = None) -> Response:
    watches, _ = list_watches(here.service, [here.member.project_id])
    return here.page(
        "classifier.html",
        shelf=open_shelf(here, Kind.CLASSIFIER, name, number),
        users=[watch for watch in watches if watch.choices.get(Kind.CLASSIFIER) == name],
        **wall_options(here, door),
    )


@router.get(CLASSIFIERS + "/{name}/rows")
def export_rows(here: AsReviewer, name: str, number: Shown = None) -> Response:
    asset = classifiers.get_classifier(here.service, here.member, name, number)
    return download(f"{name}.csv", [data_sets.as_csv(classifiers.load_rows(here.service, asset))])


@router.post(CLASSIFIERS + "/{name}/retrain")
def retrain(here: AsContributor, name: str, chosen: ChosenWalls) -> Response:
    request = checked(Retraining, name=name, **chosen.model_dump())
    return _follow(here, training.start_training(here.service, here.member, request))


@router.post(CLASSIFIERS + "/{name}/compare")
def compare(here: AsContributor, name: str, first: Number, second: Number) -> Response:
    if first == second:
        raise BadInput("Choose two different versions.")
    job = classifiers.start_comparison(here.service, here.member, name, first, second)
    return _follow(here, job)


@router.post(CLASSIFIERS + "/{name}/preview")
def preview(here: AsContributor, name: str, number: Number, chosen: ChosenWalls) -> Response:
    return _follow(here, classifiers.start_preview(here.service, here.member, name, number, chosen))


def _follow(here: InProject, job: Job) -> Response:
    return here.go(f"{here.base}/training/jobs/{job.id}")
