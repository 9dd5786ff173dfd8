"""Decisions needed until 95% of walls are right: `python -m benchmarks.review_replay [FOLDER]`.

Each project is classified by a classifier trained on the others. A simulated reviewer, who knows
the authored codes, decides the top row of the queue again and again; accepting counts too. By
hand, the most used types are coded first. A split counts one decision per code on both sides, but
by hand it is taken to be flawless, while in review it has to be one of Wythe's rules.
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.accuracy import (
    FOLDER,
    SYSTEM,
    is_right,
    read_projects,
    show,
    trained_without,
    uncoded,
)
from models.classification import position
from models.classification.classifier import Classifier
from models.classification.classify import classify
from models.classification.decisions import Decision
from models.classification.review import best_split, review_queue

GOAL = 0.95


def by_hand(walls: pd.DataFrame) -> int:
    types = walls.groupby("type_name").authored_code.agg(["size", "nunique"])
    types = types.sort_values("size", ascending=False, kind="stable")
    done_before = types["size"].cumsum() - types["size"]
    return int(types["nunique"][done_before < GOAL * len(walls)].sum())


def in_review(walls: pd.DataFrame, classifier: Classifier) -> tuple[int, float]:
    """The decisions made, and the share of walls that are then right."""
    model, places = uncoded(walls), position.locate(walls)
    decisions: list[Decision] = []
    while True:
        codes = classify(model, SYSTEM, classifier=classifier, decisions=decisions)
        queue = review_queue(model, codes, None, decisions, SYSTEM)
        waiting = queue.type_name[queue.action.isna()]
        right = is_right(codes, walls).mean()
        if right >= GOAL or waiting.empty:
            return sum(len(decision.codes) for decision in decisions), right
        name = waiting.iloc[0]
        rows = walls.type_name == name
        truth = walls.authored_code[rows]
        if split := best_split(walls[rows], places[rows], truth):
            decisions.append(Decision(name, "split", split=split))
        else:
            decisions.append(Decision(name, "correct", truth.mode().iloc[0]))


def main(folder: str | Path = FOLDER) -> None:
    projects = read_projects(Path(folder))
    rows = {
        name: (by_hand(walls), *in_review(walls, trained_without(projects, name)))
        for name, walls in projects.items()
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["By hand", "In review", "Then right"])
    show(table)
    print(f"In all: {table['In review'].sum()} decisions against {table['By hand'].sum()} by hand.")


if __name__ == "__main__":
    main(*sys.argv[1:])
