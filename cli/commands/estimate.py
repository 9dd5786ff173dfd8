"""`wythe estimate` and `wythe compare`."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import AsJson, Classifier, Rates, System
from cli.output import busy, note, print_json
from cli.terms import Overlaps, Prefer, TermsFile, chosen_terms

app = typer.Typer()

Out = Annotated[
    Path | None, typer.Option(help="Write the estimate to an XLSX, CSV, JSON, TTL or JSONLD file.")
]
FileOrId = Annotated[str, typer.Argument(help="A schedule, an IFC file or a stored estimate's id.")]


@app.command()
def estimate(
    file: Annotated[Path, typer.Argument(help="A wall schedule or an IFC file.")],
    rates: Rates = None,
    system: System = None,
    classifier: Classifier = None,
    out: Out = None,
    terms: TermsFile = None,
    overlaps: Overlaps = None,
    prefer: Prefer = None,
    as_json: AsJson = False,
) -> None:
    """Measure and price the walls of a file. Without rates, give the quantities."""
    from cli import estimating
    from cli.classifying import choose_coding
    from connector.files.estimate_exports import check_export_name, write_estimate

    if out:
        check_export_name(out)
        estimating.refuse_to_overwrite(out, file, rates, terms, Path(system) if system else None)
    coding = choose_coding(system, classifier)
    result = estimating.estimate_file(file, rates, coding, chosen_terms(terms, overlaps, prefer))
    if out:
        with busy(f"writing {out.name}"):
            write_estimate(result, out)
        note(f"Wrote {out}.")
    if as_json:
        lines = [line.model_dump(mode="json") for line in result.lines]
        print_json(result.summary() | {"lines": lines})
    else:
        estimating.show_estimate(result)


@app.command()
def compare(
    before: FileOrId,
    after: FileOrId,
    rates: Rates = None,
    rates_before: Annotated[
        Path | None, typer.Option(help="Another rate book for the earlier file.")
    ] = None,
    system: System = None,
    classifier: Classifier = None,
    out: Out = None,
    terms: TermsFile = None,
    overlaps: Overlaps = None,
    prefer: Prefer = None,
    as_json: AsJson = False,
) -> None:
    """Explain the change between two estimates, cause by cause."""
    from cli import estimating
    from cli.classifying import choose_coding
    from connector.files.estimate_exports import check_export_name, write_estimate
    from models.costing import change

    if out:
        check_export_name(out)
        estimating.refuse_to_overwrite(out, Path(before), Path(after), rates, rates_before, terms)
    agreed = chosen_terms(terms, overlaps, prefer)
    coding = choose_coding(system, classifier)
    earlier = estimating.file_or_stored(before, rates_before or rates, coding, agreed)
    later = estimating.file_or_stored(after, rates, coding, agreed)
    found = change.compare(earlier, later)
    if out:
        with busy(f"writing {out.name}"):
            write_estimate(later, out, found, sheet="changes")
        note(f"Wrote {out}.")
    if as_json:
        print_json(found.summary())
    else:
        estimating.show_change(found)
