from asyncio import get_running_loop
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel, Field

from api.callers import ProjectId, TheService
from connector.speckle.webhooks import SIGNATURE_HEADER
from service.commits import receive_delivery

router = APIRouter(tags=["Webhooks"])

# Their own, so that requests which wait for a slow Speckle cannot hold deliveries up. SQLite has
# one writer at a time, and the others would sleep for longer than they need to wait.
_THREADS = {"postgresql": ThreadPoolExecutor(4), "sqlite": ThreadPoolExecutor(1)}


class Receipt(BaseModel):
    outcome: str = Field(
        examples=["queued", "repeated", "other event", "not watched", "own version"]
    )


@router.post("/webhooks/speckle/{project}", status_code=202)
async def receive_webhook(
    project: ProjectId,
    request: Request,
    service: TheService,
    signature: Annotated[str, Header(alias=SIGNATURE_HEADER)] = "",
) -> Receipt:
    """Speckle calls this for each new version, signed with the project's secret."""
    body = await request.body()
    outcome = await get_running_loop().run_in_executor(
        _THREADS[service.engine.dialect.name], receive_delivery, service, project, body, signature
    )
    return Receipt(outcome=outcome)
