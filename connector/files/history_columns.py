"""Which column of a table of projects is which: as chosen, or by its name."""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict, Field

from connector.files.headers import fold
from models.errors import BadInput
from models.forecasting.training import ColumnName


def _names(stems: str, endings: str = "") -> list[str]:
    return [stem + ending for stem in stems.split() for ending in ("", *endings.split())]


_COST = "cost costs price total amount value sum"
_WHEN = "date year"
# The likelier names first, as `key` spells them.
NAMES = {
    "project": _names("project name job projekt projet sag id no nr", "name id no nr number"),
    "estimate": _names("estimate estimated", _COST)
    + _names("costestimate preliminarycost preliminaryestimate originalestimate plannedcost")
    + _names("budget budgeted tender contract", _COST)
    + _names("overslag kalkulation kostenschatzung schatzung sollkosten raming begroting")
    + _names("estimation"),
    "actual": _names("actual actuals final outturn", _COST)
    + _names("finalaccount actualfinalcost asbuiltcost faktisk faktiskpris slutpris regnskab")
    + _names("istkosten kostenfeststellung werkelijk werkelijkekosten coutreel"),
    "start": _names("start started actualstart plannedstart commencement beginn baubeginn", _WHEN)
    + _names("startdatum startdato aanvang debut"),
    "finish": _names("finish finished completion completed end actualfinish actualend", _WHEN)
    + _names("actualcompletion handover plannedfinish plannedend plannedcompletion", _WHEN)
    + _names("ende bauende fertigstellung enddatum slut slutdato oplevering einddatum fin"),
    "duration": _names(
        "plannedduration duration actualduration constructionduration bauzeit dauer varighed "
        "bouwtijd duur duree",
        "months inmonths weeks days quarters years",
    )
    + _names("months weeks"),
    "currency": _names("currency valuta wahrung devise"),
}
_TITLES = {"actual": "the actual cost", "estimate": "the estimate"}
_ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]|[\s_][A-Z]{3}$|_(?:eur|usd|gbp|dkk|nok|sek|chf)$")
_LISTED = 15


class Columns(BaseModel):
    """Whatever is left out is found by its name."""

    model_config = ConfigDict(extra="forbid")

    estimate: ColumnName | None = Field(default=None, examples=["Estimate"])
    actual: ColumnName | None = Field(default=None, examples=["Final account"])
    project: ColumnName | None = None
    start: ColumnName | None = Field(default=None, description="A date, or a year.")
    finish: ColumnName | None = None
    duration: ColumnName | None = Field(default=None, description="In any one unit.")
    categories: list[ColumnName] = Field(
        default=[], max_length=300, description="Numbers that are labels, such as postcodes."
    )
    leave_out: list[ColumnName] = Field(default=[], max_length=300)
    currency: ColumnName | None = Field(default=None, description="A code such as EUR.")
    day_first: bool | None = Field(default=None, description="Whether 01/02 is 1 February.")

    def chosen(self) -> dict[str, str]:
        roles = self.model_dump(include=set(NAMES) - {"currency"})
        return {role: name for role, name in roles.items() if name}


def expected(more: Iterable[str]) -> list[str]:
    """Words that help to find the header."""
    return [*more, *(name for names in NAMES.values() for name in names)]


def find(columns: Sequence[str], name: str) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if fold(column) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def require(columns: Sequence[str], name: str) -> str:
    if column := find(columns, name):
        return column
    raise BadInput(f'There is no column "{name}". {on_offer(columns)}')


def by_role(columns: Sequence[str], role: str) -> str | None:
    for name in NAMES[role]:
        found = [column for column in columns if name in _keys(column)]
        if len(found) > 1:
            raise BadInput(
                f'Both "{found[0]}" and "{found[1]}" could be {_TITLES.get(role, f"the {role}")}. '
                "Say which it is, or leave one out."
            )
        if found:
            return found[0]
    return None


def part_of_year(columns: Sequence[str], year: str) -> tuple[str, int] | None:
    """The "Start quarter" or "Start month" beside a "Start year", and how many make a year."""
    for word, parts in (("month", 12), ("quarter", 4)):
        if "year" in fold(year) and (column := find(columns, fold(year).replace("year", word))):
            return column, parts
    return None


def on_offer(columns: Sequence[str]) -> str:
    names = [f'"{column[:60]}"' for column in columns]
    if len(names) > _LISTED:
        names[_LISTED - 3 : -3] = ["…"]
    return f"The columns are {', '.join(names)}."


def _keys(column: str) -> set[str]:
    """With and without a currency or unit."""
    return {fold(column), fold(_ASIDE.sub("", column))}


def unit_of_time(column: str) -> str:
    found = re.search(r"day|week|month|quarter|year", column.casefold())
    return found[0] if found else ""
