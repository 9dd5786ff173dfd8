"""Which rows of a rate book price a wall.

A rule that names the type beats one that does not. Then the nearest code wins, and then the rule
that says more about material and thickness. Equals are reported, never settled by their order.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from models.costing.lineage import Lineage, as_number
from models.costing.rates import Conditions, RateBook, code_key, folded

ANY = "*"
Names = tuple[str, ...]
Rank = tuple[int, int, frozenset[str]]


class NoRate(Exception):
    """The book has no usable price for a wall. The message says why."""


class Layer(NamedTuple):
    material: str
    thickness_mm: int | None


class Match(NamedTuple):
    row: int  # position in the book
    layer: int | None  # position in the wall; None for the whole wall


def fits(name: str, pattern: str) -> bool:
    """Whether a folded name fits a pattern in which only * is special."""
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


class Matcher:
    def __init__(self, book: RateBook, lineage: Lineage) -> None:
        self._book = book
        self._lineage = lineage
        self._rows: dict[Conditions, list[int]] = defaultdict(list)
        for row, rate in enumerate(book.rates):
            if rate.is_rule:
                self._rows[rate.conditions].append(row)
        # Exact names are looked up, so that a long book costs no more per wall than a short one.
        self._rules: dict[tuple[str, str, str], list[Conditions]] = defaultdict(list)
        for rule, rows in self._rows.items():
            # A template's row that was left empty does not hide the price of the parent code.
            if any(book.rates[row].rate is not None or book.rates[row].item for row in rows):
                names = (rule.code, rule.type_name, rule.material)
                code, type_name, material = ("" if ANY in name else name for name in names)
                self._rules[code, type_name, material].append(rule)
        self._types = {rule.type_name for rule in self._rows}
        self._has_type_patterns = any(ANY in name for name in self._types)
        self._best = cache(self._find_best)
        self._codes = {code for code, _, _ in self._rules}
        self._starts = {code[:end] for code in self._codes for end in range(1, len(code[:20]))}
        self._by_number = {as_number(code): code for code in sorted(self._codes)}
        self._by_number.pop(None, None)

    def match(
        self, code: str | None, type_name: str, thickness_mm: int | None, layers: Sequence[Layer]
    ) -> list[Match]:
        """The rows for the whole wall or else for each of its layers, never both."""
        codes, lookalike = self._codes_to_try(code)
        type_name = folded(type_name)
        if type_name not in self._types and not self._has_type_patterns:
            type_name = ""  # so that all the types which the book does not name share one search
        materials = tuple(folded(layer.material) for layer in layers)
        whole = self._best(codes, type_name, materials, thickness_mm, per_layer=False)
        by_layer = [
            self._best(codes, type_name, (material,), layer.thickness_mm, per_layer=True)
            for material, layer in zip(materials, layers, strict=True)
        ]
        layer_rank = max((rank[:2] for found in by_layer for rank, _ in found), default=None)
        if whole and (layer_rank is None or whole[0][0][:2] >= layer_rank or not all(by_layer)):
            return [Match(row, None) for row in self._rows_of(whole)]
        if layer_rank is None:
            raise NoRate(lookalike or self._why_none(code, codes))
        matches = []
        for position, found in enumerate(by_layer):
            if not found:
                raise NoRate(f"The layer '{layers[position].material}' has no rate")
            matches += [Match(row, position) for row in self._rows_of(found)]
        return matches

    def _codes_to_try(self, code: str | None) -> tuple[Names, str | None]:
        """The code, its parents and then any code, but nothing past a number that is in doubt."""
        codes = [code_key(step) for step in (code, *self._lineage.get(code, ()))] if code else []
        for distance, step in enumerate(codes):
            twin = self._by_number.get(as_number(step))
            if step in self._codes or twin is None or twin in codes:
                continue
            if distance == 0 or len(twin) <= len(step):
                return tuple(codes[: distance + 1]), (
                    f"The rate book has {twin} but not {step}. A spreadsheet may have turned the "
                    f"code into a number: format the column as text and type {step} again"
                )
        return (*codes, ""), None

    def _why_none(self, code: str | None, codes: Names) -> str:
        if not self._codes.isdisjoint(filter(None, codes)):
            return f"No rate for {code} fits the wall's type, material and thickness"
        if codes[0] and codes[0] in self._starts:
            return f"The rate book prices only codes finer than {code}: refine it, or add a rate"
        return f"The rate book has no rate for {code}"

    def _find_best(
        self,
        codes: Names,
        type_name: str,
        materials: Names,
        thickness_mm: int | None,
        *,
        per_layer: bool,
    ) -> list[tuple[Rank, Conditions]]:
        ranked = [
            (_rank(rule, distance, thickness_mm), rule)
            for distance, rule in self._candidates(codes, type_name, materials)
            if rule.per_layer == per_layer
            and _in_range(rule, thickness_mm)
            and _names_fit(rule, codes[0], type_name, materials)
        ]
        nearest = max((rank[:2] for rank, _ in ranked), default=None)
        ranked = [(rank, rule) for rank, rule in ranked if rank[:2] == nearest]
        details = {rank[2] for rank, _ in ranked}
        return [(rank, rule) for rank, rule in ranked if not any(rank[2] < d for d in details)]

    def _candidates(
        self, codes: Names, type_name: str, materials: Names
    ) -> Iterator[tuple[int, Conditions]]:
        for distance, code in enumerate(codes):
            for name in {type_name, ""}:
                for material in {*materials, ""}:
                    for rule in self._rules.get((code, name, material), ()):
                        yield distance + (not rule.code.strip(ANY)), rule

    def _rows_of(self, found: list[tuple[Rank, Conditions]]) -> list[int]:
        if len(found) == 1:
            return self._rows[found[0][1]]
        first, second = sorted(self._rows[rule][0] for _, rule in found)[:2]
        raise NoRate(
            f"Ambiguous: the rules for {self._describe(first)} and for {self._describe(second)} "
            "fit equally well"
        )

    def _describe(self, row: int) -> str:
        rate = self._book.rates[row]
        words = [rate.code, rate.type_name, rate.material]
        if rate.min_thickness_mm is not None:
            words.append(f"from {rate.min_thickness_mm:f} mm")
        if rate.max_thickness_mm is not None:
            words.append(f"up to {rate.max_thickness_mm:f} mm")
        return f"'{' '.join(filter(None, words))}'"


def _in_range(rule: Conditions, thickness_mm: int | None) -> bool:
    low, high = rule.min_thickness_mm, rule.max_thickness_mm
    if thickness_mm is None:
        return low is None and high is None
    return (low is None or thickness_mm >= low) and (high is None or thickness_mm <= high)


def _names_fit(rule: Conditions, code: str, type_name: str, materials: Names) -> bool:
    """Check the patterns. Exact names were checked by looking the rule up."""
    if ANY in rule.code and not fits(code, rule.code):
        return False
    if ANY in rule.type_name and not fits(type_name, rule.type_name):
        return False
    return ANY not in rule.material or any(fits(name, rule.material) for name in materials)


def _rank(rule: Conditions, distance: int, thickness_mm: int | None) -> Rank:
    details = set()
    if rule.material.strip(ANY):
        details |= {"material"} if ANY in rule.material else {"material", "exact material"}
    if rule.min_thickness_mm is not None or rule.max_thickness_mm is not None:
        details.add("thickness")
        # Where two ranges meet, the wall belongs to the lower: "not exceeding 150 mm".
        if thickness_mm != rule.min_thickness_mm or thickness_mm == rule.max_thickness_mm:
            details.add("above the lower limit")
    names_type = bool(rule.type_name.strip(ANY))
    exact_type = names_type and ANY not in rule.type_name
    return names_type + exact_type, -distance, frozenset(details)
