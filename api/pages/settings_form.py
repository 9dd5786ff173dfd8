"""The form on a watch's settings page, read as people type it."""

import re
from itertools import zip_longest
from typing import Any

import pandas as pd
from pydantic import ValidationError
from starlette.datastructures import FormData

from connector.files.numbers import parse_decimals
from models.costing.terms import Terms
from models.errors import BadInput
from service.choices import Choices

COSTS = {"always": True, "never": False}
LABELS = {
    "lump_sums": "Lump sum",
    "markups": "Mark-up",
    "vat_percent": "VAT",
    "budget": "Budget",
    "index_factor": "Price index",
    "region_factor": "Regional factor",
    "openings_threshold_m2": "Openings threshold",
    "class_range_percent": "Expected range",
}


def read_settings(form: FormData) -> dict[str, Any]:
    """The watch's choices, but for the code system, rate book, classifier and baseline."""
    changes = {
        "terms": read_terms(form),
        "publish_costs": COSTS.get(str(form.get("publish_costs"))),
        "forecaster": form.get("forecaster") or None,
        "forecast_inputs": {row[0]: row[1] for row in _rows(form, "input_name", "input_value")},
        "forecast_on_index": "forecast_on_index" in form,
    }
    try:
        return Choices.model_validate(changes).model_dump(mode="json", include=set(changes))
    except ValidationError:
        raise BadInput("The forecast's names or values are too long, or too many.") from None


def read_terms(form: FormData) -> Terms:
    def text(name: str) -> str:
        return str(form.get(name, "")).strip()

    overlaps, sides = text("overlaps") or "undecided", (text("class_low"), text("class_high"))
    preferred = [line.strip() for line in text("overlaps_prefer").splitlines() if line.strip()]
    terms = {
        "lump_sums": [
            {"name": name, "amount": _money(amount, "Lump sum")}
            for name, amount in _rows(form, "lump_name", "lump_amount")
        ],
        "markups": [
            {"name": name, "percent": _small(percent), "on": on or "cost"}
            for name, percent, on in _rows(form, "markup_name", "markup_percent", "markup_on")
        ],
        "vat_percent": _small(text("vat_percent")),
        "budget": _money(text("budget"), "Budget"),
        "index_factor": _small(text("index_factor")) or 1,
        "region_factor": _small(text("region_factor")) or 1,
        "openings_threshold_m2": _small(text("openings_threshold_m2")),
        "overlaps": overlaps,
        "overlaps_prefer": preferred if overlaps == "once" else [],
        "class_range_percent": [_small(side) for side in sides] if any(sides) else None,
        **{name: text(name) for name in ("index_note", "region_note", "estimate_class")},
    }
    try:
        return Terms.model_validate(terms)
    except ValidationError as invalid:
        raise BadInput(_in_words(dict(invalid.errors()[0]))) from None


def _rows(form: FormData, *names: str) -> list[tuple[str, ...]]:
    """Those that have a name or a number."""
    columns = [[str(cell).strip() for cell in form.getlist(name)] for name in names]
    return [row for row in zip_longest(*columns, fillvalue="") if any(row[:2])]


def _small(text: str) -> str | None:
    """Percentages and factors stay under a thousand, so a comma can only be a decimal mark."""
    return text.replace(",", ".").replace("−", "-").rstrip("% ") or None


def _money(text: str, label: str) -> Any:
    if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text):  # money has no third decimal
        text = re.sub(r"[.,]", "", text)
    try:
        return parse_decimals(pd.Series([text], dtype="str")).iloc[0]
    except BadInput:
        raise BadInput(f"{label}: '{text[:40]}' is not an amount, such as 1250000.50.") from None


def _in_words(error: dict[str, Any]) -> str:
    reason = error["msg"].removeprefix("Value error, ").replace("Input", "it")
    if error["input"] in (None, ""):
        reason = "it is only partly filled in"
    elif error["type"] == "decimal_parsing":
        reason = f"'{error['input'][:40]}' is not a number"
    field, *within = error["loc"] or ("terms",)
    label = LABELS.get(field) or field.replace("_", " ").capitalize()
    row = f" {within[0] + 1}" if len(within) > 1 else ""
    return f"{label}{row}: {reason}."
