"""Showing what `inspect`, `train` and `classifiers` found."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cli.output import note, print_table, say

if TYPE_CHECKING:
    from models.classification.exploration import Exploration

_WIDEST_MATRIX = 16
_LISTED_CLASSES = 40


def show_exploration(found: "Exploration") -> None:
    say(
        f"{found.walls:,} walls of {found.types:,} types in {len(found.projects)} project(s); "
        f"{found.labelled:,} have a value of the target."
    )
    if found.classes:
        largest = max(found.classes.values())
        classes = list(found.classes.items())[:_LISTED_CLASSES]
        rows = [(name, walls, "#" * -(-30 * walls // largest)) for name, walls in classes]
        print_table((found.target or "", "Walls", ""), rows)
    print_table(
        ("Column", "Kind", "Filled", "Values", "Explains", "Left out because it"),
        [
            (c.name, c.kind, f"{c.filled:.0%}", c.distinct, _share(c.explains), c.left_out)
            for c in found.columns
        ],
    )
    if 1 < len(found.correlated) <= _WIDEST_MATRIX:
        numbers = [str(number) for number in range(1, len(found.correlated) + 1)]
        rows_of_matrix = [
            (f"{number} {name}", *(f"{value:.2f}" for value in row))
            for number, name, row in zip(numbers, found.correlated, found.correlations, strict=True)
        ]
        print_table(("Correlation", *numbers), rows_of_matrix)
    for pair in found.redundant:
        say(f"Redundant: {pair.column} repeats {pair.repeats} ({pair.correlation:.2f}).")
    if found.leaking:
        say(f"Leaking the target: {', '.join(found.leaking)}.")


def show_training(result: Mapping[str, Any]) -> None:
    show_version(result)
    for remark in result["notes"]:
        note(remark)
    say(result["verdict"])
    if not result["in_use"]:
        say(f"To use it anyway: wythe classifiers promote {result['name']} {result['number']}")


def show_version(facts: Mapping[str, Any]) -> None:
    say(describe(facts))
    if facts["features"]:
        say(f"Features: {', '.join(facts['features'])}")
    if facts["recipe"] == "paper":
        _show_algorithms(facts["scores"])
    elif facts["scores"]["held_out"]:
        _show_projects(facts["scores"])


def describe(facts: Mapping[str, Any]) -> str:
    text = (
        f"{facts['recipe']} recipe, {facts['system']}; {sum(facts['classes'].values()):,} labelled "
        f"walls, {facts['types']:,} types, {len(facts['projects'])} project(s)"
    )
    if held_out := facts["scores"]["held_out"]:
        text += f"; accuracy {facts['scores']['accuracy']:.3f} with {held_out} held out"
    return text


def _show_projects(scores: Mapping[str, Any]) -> None:
    figures = ("accuracy", "accuracy_by_type", "group_accuracy", "type_lookup_accuracy")
    rows = [
        (name, project["walls"], *(f"{project[figure]:.3f}" for figure in figures))
        for name, project in scores["projects"].items()
    ]
    header = ("Project", "Walls", "Accuracy", "By type", "Top group", "Looking up type names")
    print_table(header, rows)
    if scores["confident_walls"]:
        say(
            f"{scores['confident_walls']:,} walls had a confidence of 0.9 or more, "
            f"and {scores['confident_accuracy']:.0%} of those were right."
        )


def _show_algorithms(scores: Mapping[str, Any]) -> None:
    runs = {f"{name}, random split": run for name, run in scores["random_split"].items()}
    last = f"{scores['algorithm']}, random split"
    if scores["held_out"]:
        last = f"{scores['algorithm']}, {scores['held_out']} held out"
        runs[last] = scores
    figures = ("accuracy", "balanced_accuracy", "f1")
    rows = [(name, *(f"{run[figure]:.3f}" for figure in figures)) for name, run in runs.items()]
    print_table(("", "Accuracy", "Balanced accuracy", "F1"), rows)
    say(f"Kept: {last}")
    _show_classes(runs[last])


def _show_classes(run: Mapping[str, Any]) -> None:
    names, counts = run["confusion"]["classes"], run["confusion"]["counts"]
    shown = len(names) if len(names) <= _WIDEST_MATRIX else 0
    rows = []
    for name, taken_for in zip(names, counts, strict=True):
        figures = run["classes"][name]
        shares = (f"{figures[figure]:.2f}" for figure in ("precision", "recall", "f1"))
        rows.append((name, figures["walls"], *shares, *taken_for[:shown]))
    taken = (f"as {name}" for name in names[:shown])
    print_table(("Class", "Walls", "Precision", "Recall", "F1", *taken), rows)


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"
