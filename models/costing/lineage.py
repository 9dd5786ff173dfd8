"""The codes under which a rate book may price a wall: its own, as the book spells it, and above."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from models.classification.systems import CodeSystem
from models.costing.rates import RateBook, code_key

Lineage = Mapping[str, Sequence[str]]  # what to try after each code, nearest first


def as_number(code: str) -> Decimal | None:
    return Decimal(code) if re.fullmatch(r"\d+(\.\d+)?", code) else None


def lineage_of(codes: Iterable[str], system: CodeSystem, book: RateBook | None) -> Lineage:
    spellings = _spellings(book, system) if book else {}
    lineage = {}
    for code in codes:
        steps = system.lineage(code)[::-1]
        spelled = [each for step in steps for each in (step, spellings.get(step))]
        lineage[code] = [each for each in spelled if each and each != code]
    return lineage


def _spellings(book: RateBook, system: CodeSystem) -> dict[str, str]:
    """The book's spelling of each listed code, where it can mean no other: 21.2 for 21.20."""
    by_number = defaultdict(list)
    for code in system.codes:
        if (number := as_number(code)) is not None:
            by_number[number].append(code)
    listed = set(map(code_key, system.codes))
    found = defaultdict(list)
    for typed in {code_key(code) for code in {rate.code for rate in book.rates}} - listed:
        if (number := as_number(typed)) is None:
            meant = [system.listed(system.read(typed) or typed)]
        else:
            meant = by_number.get(number, [])
        if len(meant) == 1:
            found[meant[0]].append(typed)
    return {code: typed[0] for code, typed in found.items() if len(typed) == 1}
