"""Inspecting walls before training, and predicting into a file."""

from fastapi import APIRouter, Response
from pydantic import Field

from api.callers import Contributor, TheService
from api.shapes import JobOut
from models.classification.exploration import Exploration, heat_map
from service import classifiers, data_sets
from service.classifiers import Prediction
from service.data_sets import Sources, Text

router = APIRouter(prefix="/api/v1/projects/{project}", tags=["Classifiers"])


class InspectionIn(Sources):
    target: Text | None = Field(default=None, description="Left out, the assembly code.")


@router.post("/inspect")
def inspect_walls(service: TheService, member: Contributor, body: InspectionIn) -> Exploration:
    """The features on offer, class counts, correlations, and redundant and leaking columns."""
    return data_sets.inspect(service, member, body, body.target)


@router.post(
    "/inspect/heat-map", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def draw_heat_map(service: TheService, member: Contributor, body: InspectionIn) -> Response:
    """The correlations as a picture."""
    picture = heat_map(data_sets.inspect(service, member, body, body.target))
    return Response(picture, media_type="image/png")


@router.post("/predictions", status_code=202)
def predict_file(service: TheService, member: Contributor, body: Prediction) -> JobOut:
    """Give codes to an uploaded schedule or IFC file. The job's result has the new `file_id`."""
    return JobOut.model_validate(classifiers.start_prediction(service, member, body))
