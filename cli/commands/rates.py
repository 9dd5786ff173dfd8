"""`wythe rates`: import, list and export rate books, and write a template for one."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.options import AsJson, Classifier, ProjectId, System
from cli.output import note, print_json, print_table, say
from cli.versions import Name, versions_app
from models.errors import BadInput

if TYPE_CHECKING:
    from models.costing.rates import RateBook

_SHOWN_ROWS = 8


def _describe(facts: Mapping[str, Any]) -> str:
    from models.costing.rates import SAMPLE_NOTICE

    parts = [
        f"{facts['items']:,} rows in {facts['currency']}",
        facts["price_date"],
        facts["source"],
    ]
    return ", ".join(filter(None, [*parts, facts["sample"] and SAMPLE_NOTICE.lower()]))


app = versions_app("rates", "rates", "Keep rate books.", _describe)

Out = Annotated[Path, typer.Option(help="An XLSX or CSV file.")]


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A price list, as XLSX or CSV.")],
    name: Annotated[str | None, typer.Option(help="Left out, the file's.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=HEADER", help="Which column holds a field.")
    ] = None,
    rules: Annotated[
        Path | None, typer.Option(help="A table that ties codes to the list's items.")
    ] = None,
    currency: Annotated[str | None, typer.Option(help="If the file names none.")] = None,
    price_date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD")] = None,
    source: Annotated[str | None, typer.Option(help="Where the prices come from.")] = None,
    region: Annotated[str | None, typer.Option(help="Where they hold.")] = None,
    decimal_mark: Annotated[str | None, typer.Option(metavar=".|,")] = None,
    exchange: Annotated[
        list[str] | None, typer.Option(help='For a mixed list: "1 USD = 0.92 EUR on 2026-01-31".')
    ] = None,
    includes_tax: Annotated[bool | None, typer.Option("--includes-tax")] = None,
    includes_markups: Annotated[bool | None, typer.Option("--includes-markups")] = None,
    sample: Annotated[bool | None, typer.Option("--sample", help="They are invented.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show it, and store nothing.")] = False,
    project: ProjectId = "",
    as_json: AsJson = False,
) -> None:
    """Store a price list as the next version of a rate book."""
    from connector.files.rate_books import import_options, preview_rate_book

    options = import_options(
        columns=_mapping(column or []),
        currency=currency,
        price_date=price_date,
        source=source,
        region=region,
        decimal_mark=decimal_mark,
        exchange=exchange or [],
        includes_tax=includes_tax,
        includes_markups=includes_markups,
        sample=sample,
    )
    found = preview_rate_book(file, options, rules)
    result = found.summary()
    if found.book and not preview:
        result |= _store(found.book, name or file.stem, project)
    (print_json if as_json else _show)(result)
    found.accepted()


def _mapping(pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise BadInput('Write --column as FIELD=HEADER, such as --column "rate=Unit price".')
    return dict(pair.split("=", 1) for pair in pairs)


def _store(book: "RateBook", name: str, project: str) -> dict[str, object]:
    from service.access import operator
    from service.rate_books import store_rate_book
    from service.runtime import Service

    with Service() as service:
        asset = store_rate_book(service, operator(project), name, book)
    return {"name": asset.name, "number": asset.number}


def _show(result: Mapping[str, Any]) -> None:
    if result["columns"]:
        print_table(("Field", "Column"), result["columns"].items())
    if rows := result["rows"][:_SHOWN_ROWS]:
        used = [field for field in rows[0] if any(row[field] for row in rows)]
        print_table(used, [[str(row[field] or "")[:60] for field in used] for row in rows])
    for remark in result["notes"]:
        note(remark)
    if result["book"]:
        say(_describe(result["book"]))
    if "number" in result:
        say(f"{result['name']} v{result['number']} is in use.")


@app.command()
def export(
    name: Name,
    out: Out,
    number: Annotated[int | None, typer.Option(help="Left out, the version in use.")] = None,
    project: ProjectId = "",
) -> None:
    """Write a rate book to a file that imports again unchanged."""
    from connector.files.rate_books import write_rate_book
    from service.access import operator
    from service.rate_books import get_rate_book
    from service.runtime import Service

    with Service() as service:
        write_rate_book(get_rate_book(service, operator(project), name, number), out)
    say(f"Wrote {out}.")


@app.command()
def template(
    walls: Annotated[str, typer.Argument(help="A schedule, an IFC file or an estimate's id.")],
    out: Out,
    system: System = None,
    classifier: Classifier = None,
    by_type: Annotated[bool, typer.Option("--by-type", help="A row for each type.")] = False,
) -> None:
    """Write a model's codes and quantities as a rate book that only lacks the rates."""
    from cli import estimating
    from cli.classifying import choose_coding
    from connector.files.rate_books import write_template

    if out.exists():
        raise BadInput(f"{out} exists and may hold your rates. Choose another name, or delete it.")
    measured = estimating.file_or_stored(walls, None, choose_coding(system, classifier))
    write_template(measured, out, by_type=by_type)
    say(f"Wrote {out}. Fill in the rates and the currency.")
