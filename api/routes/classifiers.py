"""Classifiers: train, retrain, compare, preview a promotion, and export the rows."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import JobOut, download
from api.versions import Number, versions_router
from service import classifiers, data_sets, training
from service.data_sets import Sources
from service.registry import Kind
from service.training import Retraining, Training

router = versions_router(Kind.CLASSIFIER, "classifiers", "Classifiers")


class ComparisonIn(BaseModel):
    first: int = Field(ge=1, le=10**9, examples=[1])
    second: int = Field(ge=1, le=10**9, examples=[2])


class CodeChangeOut(BaseModel):
    project: str = Field(description="The file or model.")
    type_name: str
    before: str | None = Field(examples=["224"])
    after: str | None = Field(examples=["225"])
    walls: int
    area_m2: float | None


class PromotionPreviewOut(BaseModel):
    in_use: int | None = Field(description="The version that it is compared with.")
    number: int
    walls: int
    changed: int = Field(description="How many of the walls would get another code.")
    changes: list[CodeChangeOut]


@router.post("", status_code=202)
def train_classifier(service: TheService, member: Contributor, body: Training) -> JobOut:
    """Train a version. It is put in use if it is the first, or better on held-out wall types.

    The job's result has `name`, `number`, `in_use`, `verdict`, `notes` and `scores`.
    """
    return JobOut.model_validate(training.start_training(service, member, body))


@router.post("/retrain", status_code=202)
def retrain_classifier(service: TheService, member: Contributor, body: Retraining) -> JobOut:
    """Train again with the recipe and rows of the version in use, and any further walls."""
    return JobOut.model_validate(training.start_training(service, member, body))


@router.post("/{name}/compare", status_code=202)
def compare_classifiers(
    service: TheService, member: Contributor, name: str, body: ComparisonIn
) -> JobOut:
    """Score two versions on the same held-out types. The job's result has `first` and `second`."""
    job = classifiers.start_comparison(service, member, name, body.first, body.second)
    return JobOut.model_validate(job)


@router.post("/{name}/versions/{number}/preview")
def preview_promotion(
    service: TheService, member: Contributor, name: str, number: Number, body: Sources | None = None
) -> PromotionPreviewOut:
    """The codes that promoting would change: in the given walls, else in the project's models."""
    preview = classifiers.preview_promotion(service, member, name, number, body or Sources())
    return PromotionPreviewOut(**preview)


@router.get("/{name}/rows")
def export_training_rows(
    service: TheService,
    member: Reviewer,
    name: str,
    number: Annotated[int | None, Query(ge=1, le=10**9)] = None,
) -> StreamingResponse:
    """What a version learned from, as CSV. Classifier files themselves never leave or enter."""
    asset = classifiers.get_classifier(service, member, name, number)
    return download(f"{name}.csv", [data_sets.as_csv(classifiers.load_rows(service, asset))])
