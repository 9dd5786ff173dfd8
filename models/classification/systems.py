"""Code systems: which codes exist, how they nest, and which answers lead to which code."""

import dataclasses
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.errors import BadInput, TooLarge

if TYPE_CHECKING:  # commands that only name a system start without pandas
    import pandas as pd

FOLDER = Path(__file__).parent / "data" / "systems"
NAMES = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))
DEFAULT = "bim7aa"
MAX_CODES = 20_000

_FIRST_WORD = re.compile(r"\(?([A-Z]?\d[\d.]*?)\.?\)?(?=$|[\s_:]|-(?!\d))", re.IGNORECASE)
# A code in brackets, or before its title. A second number would make it another system's code.
_WRAPPED = (re.compile(r"\w{0,2}\((.+?)\)"), re.compile(r"([^\s_:]+?)\.?[\s_:]+(?![\d\s])"))
_UNIT = re.compile(r"""\s*(mm|cm|m|in|inch|min|db|x)(?![^\W\d_])|\s*["'/]""", re.IGNORECASE)


@dataclass(frozen=True)
class CodeSystem:
    """A built-in system has a pattern and rules. An office's list has only what it lists."""

    name: str
    title: str
    codes: Mapping[str, str]  # code -> title
    pattern: str = ""  # every well-formed code, listed or not
    rules: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    parents: Mapping[str, str] = field(default_factory=dict)  # stated, where there is no pattern

    def owns(self, code: str) -> bool:
        """Whether this is a well-formed code of the system, for walls or for anything else."""
        return code in self.codes or bool(self.pattern and re.fullmatch(self.pattern, code))

    def read(self, text: str) -> str | None:
        """The code that a cell holds, perhaps in brackets or before its title; else nothing."""
        text = text.strip()
        if self.owns(text):
            return text
        if text.casefold() in self._folded:
            return self._folded[text.casefold()]
        tidy = text.upper().removeprefix("KG").strip().replace(",", ".")
        found = (match[1] for form in _WRAPPED if (match := form.match(tidy)))
        for candidate in (tidy, tidy.removesuffix(".0"), *found):
            if self.owns(candidate):
                return candidate
            if candidate.casefold() in self._folded:
                return self._folded[candidate.casefold()]
        return None

    def listed(self, code: str) -> str:
        """The listed spelling of a code: `21.2` is `21.20`, and `C 2.1` is `C02.01`."""
        if code in self.codes or not self.pattern:
            return code
        padded = re.sub(r"(?<!\d)(\d)(?!\d)", r"0\1", code.replace(" ", ""))
        return next((c for c in (code + "0", padded) if c in self.codes), code)

    def parent(self, code: str) -> str | None:
        """The nearest listed code above this one."""
        if not self.pattern:
            return self.parents.get(code)
        code = self.listed(code)
        for end in range(len(_stem(code)), 1, -1):
            above = self._stems.get(code[:end])
            if above and len(above) <= len(code) and above != code:
                return above
        return None

    def lineage(self, code: str) -> list[str]:
        """The code and all above it, the coarsest first."""
        line = [self.listed(code)]
        while (above := self.parent(line[0])) and above not in line:
            line.insert(0, above)
        return line

    def label(self, code: str) -> str:
        """The code with its title, or with that of the nearest code above that has one."""
        titles = (self.codes.get(c) for c in reversed(self.lineage(code)))
        return f"{code} {next(filter(None, titles), '')}".strip()

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"rules": [[k, v] for k, v in self.rules.items()]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "CodeSystem":
        # Rules travel as pairs: their order counts, and databases reorder the keys of an object.
        return cls(**{**data, "rules": dict(data["rules"])})

    @cached_property
    def _stems(self) -> dict[str, str]:
        return {_stem(code): code for code in sorted(self.codes, key=len, reverse=True)}

    @cached_property
    def _folded(self) -> dict[str, str]:
        dotless = {code.replace(".", ""): code for code in self.codes} if self.pattern else {}
        return {text.casefold(): code for text, code in dotless.items()} | {
            code.casefold(): code for code in self.codes
        }

    @cached_property
    def wall_codes(self) -> frozenset[str]:
        """The codes that the rules give, and their groups."""
        given = {code for shares in self.rules.values() for code in shares}
        return frozenset(step for code in given for step in self.lineage(code))


def _stem(code: str) -> str:
    """Closing zeros mark a group: 330 holds 331, and 21.10 holds 21.11."""
    return code[:2] + code[2:].rstrip("0")


@cache
def builtin(name: str) -> CodeSystem:
    key = name.strip().lower()
    if key not in NAMES:
        raise BadInput(f"There is no code system '{name}'. Choose {', '.join(NAMES)} or a file.")
    return CodeSystem(name=key, **tomllib.loads((FOLDER / f"{key}.toml").read_text("utf-8")))


def from_list(name: str, rows: Iterable[Sequence[str]]) -> CodeSystem:
    """An office's own list, from rows of code and title."""
    codes: dict[str, str] = {}
    for code, title, *_ in rows:
        if code.strip():
            codes.setdefault(code.strip(), title.strip())
    if not codes:
        raise BadInput(f"The code list '{name}' holds no codes.")
    if len(codes) > MAX_CODES:
        raise TooLarge(f"The code list '{name}' has more than {MAX_CODES:,} codes.")
    numbering = numbered_like(codes)
    if numbering:
        nested = CodeSystem(name, name, codes, numbering.pattern)
        parents = {code: nested.parent(code) for code in codes}
    else:
        parents = {code: _listed_prefix(code, codes) for code in codes}
    return CodeSystem(name, name, codes, parents={c: p for c, p in parents.items() if p})


def _listed_prefix(code: str, codes: Mapping[str, str]) -> str | None:
    for end in range(len(code) - 1, 0, -1):
        start = code[:end]
        # In W1, W2, ... W9, W10 the last is a neighbour of W1 and not its child.
        counts_on = (start[-1] + code[end]).isdigit() and start[:-1] + "9" in codes
        if start in codes and not (counts_on and start[:-1] + "10" in codes):
            return start
    return None


def numbered_like(codes: Iterable[str]) -> CodeSystem | None:
    """The built-in system whose numbering most of these codes follow."""
    distinct = set(codes)
    system = max(map(builtin, NAMES), key=lambda system: _fit(system, distinct))
    owned = sum(system.read(code) is not None for code in distinct)
    return system if 2 * owned > len(distinct) and _fit(system, distinct) >= 1 else None


def _fit(system: CodeSystem, texts: Iterable[str]) -> float:
    """Systems share shapes of code, so count most what a system gives to walls."""
    score = 0.0
    for code in filter(None, map(system.read, texts)):
        score += min(2, len(system.wall_codes.intersection(system.lineage(code))))
        # Bare 21 and 22 exist in two systems, but only in NL-SfB do offices stop there.
        score += 0.01 if system.name == "nl-sfb" else 0
    return score


def fitting(walls: "pd.DataFrame") -> CodeSystem:
    """The system that the model's authored codes fit, else BIM7AA."""
    authored, widths = walls.authored_code.dropna().unique().tolist(), _widths(walls)
    scores = {}
    for system in map(builtin, NAMES):
        in_names = set(_leading_codes(widths, system).values())
        scores[system.name] = _fit(system, authored) + _fit(system, in_names) / 2
    best = max(NAMES, key=lambda name: (scores[name], name == DEFAULT))
    return builtin(best if scores[best] >= 0.5 else DEFAULT)


def for_training(walls: "pd.DataFrame") -> CodeSystem:
    """As `fitting`, but codes that follow no built-in system become a list of their own."""
    authored = sorted(set(walls.authored_code.dropna().str.strip()) - {""})
    if not authored:
        return fitting(walls)
    return numbered_like(authored) or from_list("own codes", [(code, "") for code in authored])


def leading_codes(walls: "pd.DataFrame", system: CodeSystem) -> dict[str, str]:
    """The code that starts a type's name, for the types that have one."""
    return _leading_codes(_widths(walls), system)


def _widths(walls: "pd.DataFrame") -> dict[str, float]:
    widths: dict[str, float] = walls.width_m.groupby(walls.type_name).median().to_dict()
    return widths


def _leading_codes(widths: Mapping[str, float], system: CodeSystem) -> dict[str, str]:
    found, numbers = {}, 0
    for name, width in widths.items():
        own_name = name.partition(":")[2].strip() or name  # IFC puts Revit's family first
        own_name = own_name.removeprefix("NLRS_")  # the Dutch Revit Standards: NLRS_21_WA_...
        code = _leading_code(name, width, system) or _leading_code(own_name, width, system)
        if code:
            found[name] = code
        else:
            numbers += bool(re.match(r"\d{2,3}[ _-]", own_name))
    # Among "100 Block" and "140 Block", "215 Block" is a thickness too.
    if numbers > len(found):
        return {name: c for name, c in found.items() if not (c.isdigit() and len(c) <= 3)}
    return found


def _leading_code(name: str, width_m: float, system: CodeSystem) -> str | None:
    """A prefix counts as authored, so anything that could be a size or a mark does not."""
    if not system.pattern:
        word = re.split(r"[\s_:]", name)[0]
        is_listed = word in system.codes and len(word) > 1
        return word if is_listed and not _is_size(word, name, width_m) else None
    match = _FIRST_WORD.match(name)
    if not match or not system.owns(word := match[1].upper()):
        return None
    if system.lineage(word)[0] not in system.codes or _is_size(match[1], name, width_m):
        return None
    if len(word) > 3:
        return word
    # C30 is a grade of concrete, E01 a type mark and 330 a thickness.
    is_known = word in (system.codes if f"{word}_" in name else system.wall_codes)
    return word if is_known and word.isdigit() and not re.fullmatch(r"\d\d0", word) else None


def _is_size(word: str, name: str, width_m: float) -> bool:
    if not re.fullmatch(r"\d+(\.\d)?", word):
        return False
    rest = name.partition(word)[2]
    is_thickness = any(
        abs(float(word) - size) < 0.01 * size for size in (width_m * 1e3, width_m * 1e2)
    )
    return bool(_UNIT.match(rest)) or (is_thickness and not rest.startswith("_"))
