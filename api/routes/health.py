from fastapi import APIRouter

router = APIRouter(tags=["Operations"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    """Answers for as long as the process does."""
    return {"status": "ok"}
