"""The options of the commands that forecast."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from models.errors import BadInput

if TYPE_CHECKING:
    from pydantic import BaseModel

    from service.access import Member
    from service.runtime import Service

Request = TypeVar("Request", bound="BaseModel")


def _column(help: str) -> Any:
    return typer.Option(
        help=help, metavar="COLUMN", rich_help_panel="Columns, if not found by name"
    )


Estimate = Annotated[str | None, _column("The estimate.")]
Actual = Annotated[str | None, _column("The actual cost.")]
Label = Annotated[str | None, _column("The project's name.")]
Start = Annotated[str | None, _column("The start date or year.")]
Finish = Annotated[str | None, _column("The finish date or year.")]
Duration = Annotated[str | None, _column("The duration, in any one unit.")]
Categories = Annotated[str | None, _column("A,B: numbers that are labels, such as postcodes.")]
LeaveOut = Annotated[str | None, _column("A,B: columns to pass over.")]
Currency = Annotated[str | None, typer.Option(help="A code such as EUR, if the table names none.")]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 01/02/2026.", show_default=False),
]
Inputs = Annotated[
    str | None, typer.Option(help="A,B. Left out, all columns that are known at the start.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the split, folds and trees.")]
Plot = Annotated[
    Path | None, typer.Option(help="Draw predicted against actual, and residuals: PNG, SVG or PDF.")
]
Values = Annotated[
    list[str] | None, typer.Option("--set", metavar="COLUMN=VALUE", help="May be repeated.")
]

Forecaster = Annotated[
    str | None, typer.Option(help="The name of a forecaster, to show the expected outturn.")
]
ForecastInputs = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="What the forecaster needs besides the model."),
]
OnIndex = Annotated[
    bool | None,
    typer.Option(
        "--forecast-on-index/--no-forecast-on-index",
        help="Whether to add a learnt uplift to an estimate that has an index factor.",
        show_default=False,
    ),
]


def checked(shape: type[Request], **fields: Any) -> Request:
    from pydantic import ValidationError

    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[-1]
        raise BadInput(f"{first['loc'][0]}: {first['msg']}.") from None


def forecast_choices(
    forecaster: str | None, inputs: Sequence[str] | None, on_index: bool | None
) -> dict[str, Any]:
    """The changes to a watch's choices. An empty name takes the forecaster off."""
    from service.choices import Choices

    if forecaster == "":
        return {"forecaster": None, "forecast_inputs": {}}
    given = {"forecast_inputs": named_values(inputs) or None, "forecast_on_index": on_index}
    changes = {name: value for name, value in given.items() if value is not None}
    checked(Choices, **changes)
    return changes


def named_values(pairs: Sequence[str] | None) -> dict[str, float | str]:
    values: dict[str, float | str] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise BadInput(f"Write '{pair}' as COLUMN=VALUE.")
        values[name.strip()] = value
    return values


def column_options(context: typer.Context) -> dict[str, Any]:
    """The fields of `Columns`, from a command that has the options above."""
    from cli.classifying import split_names

    options = context.params
    plain = ("estimate", "actual", "start", "finish", "duration", "currency", "day_first")
    return {
        **{name: options[name] for name in plain},
        **{name: split_names(options[name]) for name in ("categories", "leave_out")},
        "project": options["label"],
    }


@contextmanager
def file_id(service: "Service", member: "Member", path: Path | None) -> Iterator[str | None]:
    from cli.classifying import uploaded

    with uploaded(service, member, [str(path)] if path else []) as named:
        yield next(iter(named["file_ids"]), None)


def picture_format(path: Path) -> str:
    ending = path.suffix.lower().lstrip(".")
    if ending not in ("png", "svg", "pdf"):
        raise BadInput(f"Wythe cannot draw into {path.name}. End the name in .png, .svg or .pdf.")
    return ending
