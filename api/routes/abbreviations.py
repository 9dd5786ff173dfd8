"""An office's own short words in type names."""

from typing import Annotated

from fastapi import APIRouter, Body

from api.callers import Contributor, Reviewer, TheService
from service import code_lists

router = APIRouter(prefix="/api/v1/projects/{project}/abbreviations", tags=["Code lists"])


@router.get("")
def get_abbreviations(service: TheService, member: Reviewer) -> dict[str, str]:
    """Each abbreviation with its meaning."""
    return dict(code_lists.get_abbreviations(service, member))


@router.put("")
def set_abbreviations(
    service: TheService,
    member: Contributor,
    meanings: Annotated[dict[str, str], Body(examples=[{"VBE": "precast concrete"}])],
) -> dict[str, str]:
    """Replace them all. A meaning is given in plain building terms. Watches run again."""
    code_lists.set_abbreviations(service, member, meanings)
    return meanings
