"""The options that give an estimate its terms."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models.errors import BadInput

if TYPE_CHECKING:
    from models.costing.terms import Terms


class Count(StrEnum):
    ONCE = "once"
    BOTH = "both"


TermsFile = Annotated[
    Path | None,
    typer.Option("--terms", help="Mark-ups, VAT, budget and factors, as a TOML or JSON file."),
]
Overlaps = Annotated[
    Count | None, typer.Option(help="How often the shared part of overlapping walls counts.")
]
Prefer = Annotated[
    list[str] | None,
    typer.Option(help="Count overlaps once, for this type or source model. * is any text."),
]


def chosen_terms(
    path: Path | None, overlaps: Count | None = None, prefer: list[str] | None = None
) -> "Terms":
    from connector.files.terms import read_terms
    from models.costing.terms import Terms

    terms = read_terms(path) if path else Terms()
    if prefer and overlaps is Count.BOTH:
        raise BadInput("--prefer counts overlaps once, so it cannot go with --overlaps both.")
    if not prefer and not overlaps:
        return terms
    decision = {"overlaps": (overlaps or Count.ONCE).value, "overlaps_prefer": tuple(prefer or ())}
    return terms.model_copy(update=decision)
