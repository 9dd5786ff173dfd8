import hmac
import time
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field

from api.callers import TheService
from models.errors import Forbidden
from service.health import check_parts
from service.runtime import Service

router = APIRouter(tags=["Operations"])


class Readiness(BaseModel):
    ready: bool
    parts: dict[str, bool] = Field(examples=[{"database": True, "enrichment queue": False}])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    """Answers for as long as the process does."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"model": Readiness, "description": "A part is down."}})
def is_ready(service: TheService, response: Response) -> Readiness:
    """Whether a commit would be enriched now. `wythe doctor` says why not."""
    readiness = _readiness(service, int(time.monotonic()))
    response.status_code = 200 if readiness.ready else 503
    return readiness


@router.get("/metrics", include_in_schema=False)
def metrics(
    request: Request, service: TheService, authorization: Annotated[str, Header()] = ""
) -> Response:
    token = service.settings.metrics_token
    given = authorization.removeprefix("Bearer ").encode()
    if not token or not hmac.compare_digest(given, token.get_secret_value().encode()):
        raise Forbidden("Set WYTHE_METRICS_TOKEN, and send it as 'Authorization: Bearer TOKEN'.")
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@lru_cache(1)  # anyone may ask, so it is worked out once a second at most
def _readiness(service: Service, second: int) -> Readiness:
    parts = {part: problem is None for part, problem in check_parts(service).items()}
    return Readiness(ready=all(parts.values()), parts=parts)
