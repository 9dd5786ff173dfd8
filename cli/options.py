"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Url = Annotated[str, typer.Argument(help="The model's address, as copied from the browser.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
System = Annotated[
    str | None,
    typer.Option(
        help="bim7aa, nl-sfb, uniformat, din-276, ebkp-h, or the path of your own code list. "
        "Left out, it is the one that the authored codes fit, else BIM7AA."
    ),
]
Rates = Annotated[
    Path | None, typer.Option(help="A rate book, as XLSX or CSV. Without one there is no cost.")
]
Classifier = Annotated[str | None, typer.Option(help="The name of a trained classifier.")]
ProjectId = Annotated[
    str, typer.Option("--project", help="A Speckle project's id. Left out, the installation.")
]
