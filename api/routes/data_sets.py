"""Data sets: walls kept to train on."""

from fastapi.responses import StreamingResponse
from pydantic import Field

from api.callers import Contributor, Reviewer, TheService
from api.shapes import AssetOut, download
from api.versions import asset_out, versions_router
from service import data_sets
from service.choices import Name
from service.data_sets import Sources
from service.registry import Kind

router = versions_router(Kind.DATA_SET, "data-sets", "Data sets")


class DataSetIn(Sources):
    name: Name = Field(examples=["finished projects"])


@router.post("", status_code=201)
def store_data_set(service: TheService, member: Contributor, body: DataSetIn) -> AssetOut:
    """Keep walls with all their columns. A known name gets a new version."""
    return asset_out(data_sets.store_data_set(service, member, body.name, body))


@router.get("/{name}/rows")
def export_data_set(service: TheService, member: Reviewer, name: str) -> StreamingResponse:
    """The version in use, as CSV in SI units."""
    data = data_sets.load_data_set(service, member, name)
    return download(f"{name}.csv", [data_sets.as_csv(data)])
