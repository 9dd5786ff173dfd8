"""What the costing commands share: estimating a file, and showing the result."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

import pandas as pd

from cli.classifying import Coding
from cli.output import note, print_table, progress_bar, say
from connector.files.estimate_sheets import addition_title
from connector.files.rate_books import read_rate_book
from connector.files.walls import read_walls
from models.classification import systems
from models.classification.classify import classify
from models.costing.change import Change
from models.costing.estimate import NO_TERMS, Estimate, estimate
from models.costing.rates import RateBook
from models.costing.summary import Json
from models.costing.terms import Terms
from models.errors import BadInput

_LISTED_PAIRS = 5


def estimate_file(
    path: Path, rates: Path | None, coding: Coding, terms: Terms = NO_TERMS
) -> Estimate:
    made_from = {"file": path.name, "rate_book": rates.name if rates else None}
    with progress_bar() as progress:
        progress(f"reading {path.name}", 0)
        book, walls = read_rate_book(rates) if rates else None, read_walls(path)
        progress("classifying and pricing", 0.7)
        return estimate_table(walls, book, coding, terms, made_from)


def estimate_table(
    walls: pd.DataFrame,
    book: RateBook | None,
    coding: Coding,
    terms: Terms = NO_TERMS,
    made_from: Mapping[str, str | None] | None = None,
) -> Estimate:
    classifier = coding.trained.classifier if coding.trained else None
    system = coding.system or (classifier.system if classifier else systems.fitting(walls))
    codes = classify(walls, system, classifier=classifier, abbreviations=coding.abbreviations)
    return estimate(walls, codes, book, terms, system, made_from=made_from)


def stored_estimate(estimate_id: str) -> Estimate:
    from service import estimates
    from service.access import operator
    from service.runtime import Service

    with Service() as service:
        member = operator(estimates.project_of_estimate(service, estimate_id))
        return estimates.open_estimate(service, member, estimate_id)


def file_or_stored(
    name: str, rates: Path | None, coding: Coding, terms: Terms = NO_TERMS
) -> Estimate:
    if Path(name).suffix or Path(name).is_file():
        return estimate_file(Path(name), rates, coding, terms)
    if rates or coding.system or coding.trained or terms != NO_TERMS:
        raise BadInput(f"'{name}' is no file. A stored estimate keeps its own codes and rates.")
    return stored_estimate(name)


def refuse_to_overwrite(out: Path, *inputs: Path | None) -> None:
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise BadInput(f"{out.name} is one of the files to read. Choose another name for --out.")


def show_estimate(result: Estimate) -> None:
    facts = result.summary()
    if facts["total"] is None:
        rows = [(line.label or "(no code)", line.walls, line.quantity) for line in result.lines]
        print_table(("Code", "Walls", "Net area (m²)"), _grouped(rows))
    else:
        _show_bill(result, facts)
        origins = [row for row in facts["by_origin"] if row["amount"]]
        parts = [f"{row['origin'] or 'none'} {Decimal(row['amount']):,}" for row in origins]
        say(f"By origin of the code: {', '.join(parts)}")
    say(", ".join(f"{count:,} {status}" for status, count in facts["statuses"].items() if count))
    say(result.one_line())
    for warning in facts["warnings"]:
        note(warning)
    if facts["overlaps"]["open"]:
        for pair in facts["overlaps"]["pairs"][:_LISTED_PAIRS]:
            note(f"  {' and '.join(pair['types'])}: {pair['area_m2']:,.1f} m²")
        note("Decide with --prefer TYPE, --overlaps once or --overlaps both.")


def _show_bill(result: Estimate, facts: Json) -> None:
    rows: list[tuple[object, ...]] = [
        (
            line.label or line.code or "(no code)",
            "not priced" if line.rate is None else line.description or line.item,
            *(line.walls, line.quantity, line.unit, line.rate, line.amount),
        )
        for line in result.lines
    ]
    ending = [(addition_title(line), line["amount"]) for line in facts["additions"]]
    for title, amount in (*ending, ("Total", facts["total"])):
        rows.append((title, *[None] * 5, Decimal(amount)))
    header = ("Code", "Item", "Walls", "Quantity", "Unit", "Rate", facts["currency"])
    print_table(header, _grouped(rows))
    terms = result.terms
    if terms.rate_factor != 1:
        say(f"Rates include factors: index {terms.index_factor}, region {terms.region_factor}.")
    if terms.openings_threshold_m2:
        say(f"Openings up to {terms.openings_threshold_m2} m² are not deducted.")


def show_change(change: Change) -> None:
    causes = [
        (cause, change.counts.get(cause), change.causes.get(cause))
        for cause in {**change.counts, **change.causes}
        if change.counts.get(cause) or change.causes.get(cause)
    ]
    rows = [("Before", None, change.before), *causes, ("After", None, change.after)]
    if change.difference is not None:
        print_table(("", "Walls", change.currency or ""), _grouped(rows))
    say(change.one_line())


def _grouped(rows: Iterable[Sequence[object]]) -> list[list[object]]:
    return [[f"{c:,}" if isinstance(c, Decimal | int) else c for c in row] for row in rows]
