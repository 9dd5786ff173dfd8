"""Numbers as people write them: `1.234,5`, `1,234.5`, `1 234`, `€ 45,-`, `(12)`."""

from decimal import Decimal

import pandas as pd

from models.errors import BadInput

# What people and programs put in a cell that has no value, in lower case.
NO_VALUE = frozenset(
    {"", "-", "--", "–", "—", "?", "n/a", "n.a.", "na", "#n/a", "nan", "null", "none", "tbd", "tbc"}
    | {"n.v.t.", "nvt", "k.a.", "<varies>", "<none>", "<variiert>", "<varie>", "<varierer>"}
)

_SPACES = " \u00a0\u2009\u202f"
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹]|[Kk][Rr]\.?|Fr\.|zł|Kč"
    r"|EUR|USD|GBP|CHF|DKK|NOK|SEK|BRL|CAD|AUD|NZD|PLN|CZK|INR|JPY|CNY|ZAR|MXN|AED)"
)
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,2})?"
_PLAIN = r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?"
# Reads as a whole number with a thousands separator, and also as a fraction.
_EITHER = r"-?[1-9][0-9]{0,2}[.,][0-9]{3}"


def _spelling(mark: str, separator: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{separator}][0-9]{{2}})*(?:[{separator}][0-9]{{3}})+"
    return rf"-?(?:(?:{grouped}|[0-9]{{1,30}})(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def parse_numbers(cells: pd.Series) -> pd.Series:
    """Floats, with NaN for an empty cell. See `parse_decimals`."""
    return plain_numbers(cells).astype("float64[pyarrow]").astype("float64")


def parse_decimals(cells: pd.Series) -> pd.Series:
    """Exact numbers, with None for an empty cell.

    `1.234` is read as the column's other cells show, failing that as the rest of the table from
    `read_table` does. Where nothing shows it, or a cell is no number, BadInput names the row.
    """
    exact = [Decimal(text) if isinstance(text, str) else None for text in plain_numbers(cells)]
    return pd.Series(exact, index=cells.index, name=cells.name, dtype=object)


def are_numbers(cells: pd.Series) -> pd.Series:
    """Which cells hold a number, in either spelling."""
    bare = _bare(cells)
    return bare.str.fullmatch(_SPELLINGS["."]) | bare.str.fullmatch(_SPELLINGS[","])


def decimal_marks(cells: pd.Series) -> set[str]:
    """The decimal marks that cells show beyond doubt."""
    bare = _bare(cells)
    point, comma = bare.str.fullmatch(_SPELLINGS["."]), bare.str.fullmatch(_SPELLINGS[","])
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def are_empty(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(NO_VALUE)


def refuse_first(cells: pd.Series, wrong: pd.Series, why: str) -> None:
    """Raise for the first wrong cell, saying where the user finds it."""
    if wrong.any():
        position = int(wrong.to_numpy().argmax())
        place = f"row {cells.index[position]}"
        if cells.name is not None:
            place += f', column "{cells.name}"'
        source = cells.attrs.get("source")
        place = f"{source}, {place}" if source else place.replace("row", "Row", 1)
        raise BadInput(f'{place}: "{str(cells.iloc[position])[:80]}" {why}')


def _bare(cells: pd.Series) -> pd.Series:
    """Without currency, per cent sign and spaces, and with any minus in front."""
    text = cells.astype("str").fillna("").str.strip()
    if (text.str.fullmatch(_PLAIN) | (text == "")).all():
        return text
    for pattern, replacement in (
        (rf"^([-−(]?){_CURRENCY}|(?:{_CURRENCY}|%)(\)?)$", r"\1\2"),
        (rf"^[{_SPACES}]*\+?|[{_SPACES}]+$", ""),
        (r"^\((.*[0-9])\s*\)$", r"-\1"),
        (r"^[-−–]\s*", "-"),
        (r"^(-?[0-9][0-9.]*),(?:--?|–|=)$", r"\1,0"),
        (r"^(-?[0-9][0-9,'’]*)\.(?:--?|–)$", r"\1.0"),
    ):
        text = text.str.replace(pattern, replacement, regex=True)
    spaced = text.str.fullmatch(rf"-?[0-9]{{1,3}}(?:[{_SPACES}'’][0-9]{{3}})+(?:[.,][0-9]*)?")
    return text.mask(spaced, text.str.replace(rf"[{_SPACES}'’]", "", regex=True))


def plain_numbers(cells: pd.Series) -> pd.Series:
    """Each number as Python spells it."""
    bare = _bare(cells)
    point, comma = bare.str.fullmatch(_SPELLINGS["."]), bare.str.fullmatch(_SPELLINGS[","])
    known = point | comma
    refuse_first(
        cells, ~known & ~are_empty(bare), "is not a number. Correct it, or clear the cell."
    )
    either = bare.str.fullmatch(_EITHER)
    comma &= ~point
    if either.any():
        shown = {mark for mark, only in ((".", point & ~either), (",", comma)) if _uses(bare, only)}
        mark = _settled_mark(cells, shown)
        if mark is None:
            why = (
                "may be thousands or a fraction. Remove the thousands separators, "
                "or add a zero after the decimals."
            )
            refuse_first(cells, either, why)
        if mark == ",":
            comma |= either
    swapped = bare.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
    return swapped.where(comma, bare.str.replace(",", "", regex=False)).where(known)


def _uses(bare: pd.Series, rows: pd.Series) -> bool:
    return bool((rows & bare.str.contains("[.,]")).any())


def _settled_mark(cells: pd.Series, shown: set[str]) -> str | None:
    if cells.name in cells.attrs.get("stored_numbers", ()):
        return "."
    if shown:
        return shown.pop() if len(shown) == 1 else None
    mark: str | None = cells.attrs.get("decimal_mark")
    return mark
