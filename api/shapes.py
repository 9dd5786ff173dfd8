"""The shapes of answers that several resources share."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from service.files import plain_name
from service.tables import State

Item = TypeVar("Item")

Limit = Annotated[int, Query(ge=1, le=1000, description="The size of a page.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many items to pass over.")]


class FromRow(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="The number of items on all pages together.")


class JobOut(FromRow):
    id: str = Field(examples=["5c1f0e7a93b2"])
    kind: str = Field(examples=["enrich"])
    state: State = Field(examples=["succeeded"])
    stage: str | None = Field(description="What it is doing, or did last.", examples=["publishing"])
    progress: float = Field(description="From 0 to 1.")
    message: str | None = Field(description="Why the job failed, was skipped or is waiting.")
    project_id: str
    model_id: str | None
    watch_id: str | None
    source_version_id: str | None
    version_id: str | None = Field(description="The version that the job published.")
    result: dict[str, Any] = Field(
        examples=[{"walls": 312, "total": "1843200.50", "currency": "EUR", "complete": True}]
    )
    timings: dict[str, float] = Field(description="Seconds by stage, of the last attempt.")
    attempts: int
    requested_by: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class AssetOut(FromRow):
    name: str = Field(examples=["office"])
    number: int = Field(description="The version, from 1.")
    in_use: bool = False
    facts: dict[str, Any]
    created_by: str
    created_at: datetime


def download(name: str, parts: Iterable[bytes]) -> StreamingResponse:
    """Always an attachment, so that no browser runs what a user uploaded."""
    disposition = f"attachment; filename*=UTF-8''{quote(plain_name(name))}"
    headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(parts, media_type="application/octet-stream", headers=headers)
