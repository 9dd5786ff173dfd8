"""Accuracy and speed of classification: `python -m benchmarks.accuracy [FOLDER]`.

FOLDER holds one CSV file of NL-SfB coded walls per project. The first two digits are scored, an
abstention counts as wrong, and figures are means over projects.
"""

import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from models.classification import auto, paper, systems
from models.classification.classifier import Classifier
from models.classification.classify import classify
from models.walls import SCHEMA, wall_table

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "walls" / "nl-sfb"
SYSTEM = systems.builtin("nl-sfb")
GIVEN_TYPES = 5
SPLITS = 5
SIZES = ["length_m", "height_m", "width_m", "area_m2", "volume_m3"]
PAPER_FEATURES = [*SIZES, "storey", "load_bearing"]

Projects = Mapping[str, pd.DataFrame]


def read_projects(folder: Path) -> dict[str, pd.DataFrame]:
    """The coded walls of each project."""
    text = {name: str for name, kind in SCHEMA.items() if kind == "str"} | {"code": str}
    tables = {path.stem: pd.read_csv(path, dtype=text) for path in sorted(folder.glob("*.csv"))}
    return {
        name: wall_table(table.dropna(subset="code").rename(columns={"code": "authored_code"}))
        for name, table in tables.items()
    }


def uncoded(walls: pd.DataFrame, but: pd.Series | None = None) -> pd.DataFrame:
    shown = pd.Series(False, walls.index) if but is None else but
    return walls.assign(authored_code=walls.authored_code.where(shown))


def trained_without(projects: Projects, name: str) -> Classifier:
    return auto.fit({other: walls for other, walls in projects.items() if other != name}, SYSTEM)


def is_right(codes: pd.DataFrame, walls: pd.DataFrame) -> pd.Series:
    return codes.code.str[:2] == walls.authored_code.str[:2]


def held_out(projects: Projects) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Accuracy by project, and every held-out prediction with its confidence."""
    rows, predictions = {}, []
    for name, walls in projects.items():
        classifier = trained_without(projects, name)
        counts = walls.groupby("type_name").size().sort_values(ascending=False, kind="stable")
        given = walls.type_name.isin(counts.index[:GIVEN_TYPES])
        results = {
            "No training": classify(uncoded(walls), SYSTEM),
            "Trained on the others": classify(uncoded(walls), SYSTEM, classifier=classifier),
            "And five types given": classify(uncoded(walls, given), SYSTEM, classifier=classifier),
        }
        rows[name] = {title: is_right(codes, walls).mean() for title, codes in results.items()}
        for title, codes in list(results.items())[:2]:
            predictions.append(
                codes[["confidence"]].assign(right=is_right(codes, walls), run=title)
            )
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    return table, pd.concat(predictions, ignore_index=True)


def calibration(predictions: pd.DataFrame) -> pd.DataFrame:
    names = ["below 0.5", "0.5 to 0.65", "0.7 to 0.85", "0.9 or more"]
    band = pd.cut(predictions.confidence, [0, 0.499, 0.699, 0.899, 1], labels=names)
    band = predictions.run + ", " + band.astype("str").fillna("unclassified")
    return predictions.groupby(band).right.agg(Walls="size", Right="mean")


def random_splits(projects: Projects) -> pd.DataFrame:
    """Errors over the folds. `auto` sees only the rows of a fold, as `paper` does."""
    sized = {name: walls for name, walls in projects.items() if walls.width_m.notna().any()}
    pool = pd.concat(sized, names=["project"]).reset_index(level=0).reset_index(drop=True)
    fold = np.random.default_rng(0).permutation(len(pool)) % SPLITS
    errors = {"auto": 0, "paper": 0}
    for number in range(SPLITS):
        train, test = pool[fold != number], pool[fold == number]
        classifier = auto.fit(dict(list(train.groupby("project"))), SYSTEM)
        for _, walls in test.groupby("project"):
            codes = classify(uncoded(walls), SYSTEM, classifier=classifier)
            errors["auto"] += (~is_right(codes, walls)).sum()
        best = paper.fit(train[PAPER_FEATURES], train.authored_code, pd.Series(0, train.index))
        errors["paper"] += (best.probabilities(test).idxmax(axis=1) != test.authored_code).sum()
    return pd.DataFrame({f"Errors in {len(pool):,} walls": errors})


def campus(projects: Projects, count: int) -> pd.DataFrame:
    """Copies of the projects that have positions, side by side."""
    placed = [walls for walls in projects.values() if walls.x_m.notna().any()]
    copies: list[pd.DataFrame] = []
    while sum(map(len, copies)) < count:
        walls = placed[len(copies) % len(placed)]
        row, column = divmod(len(copies), 4)
        x, y = walls.x_m - walls.x_m.min() + 90 * column, walls.y_m - walls.y_m.min() + 90 * row
        copies.append(walls.assign(x_m=x, y_m=y))
    return wall_table(pd.concat(copies).head(count))


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed(projects: Projects) -> pd.DataFrame:
    walls, many = campus(projects, 4_025), uncoded(campus(projects, 100_000))
    random = np.random.default_rng(0)
    wide = walls[PAPER_FEATURES].join(
        pd.DataFrame(random.random((len(walls), 160 - len(PAPER_FEATURES)))).add_prefix("other ")
    )
    partly = uncoded(walls, pd.Series(random.random(len(walls)) < 0.3))
    classifier = auto.fit(projects, SYSTEM)
    jobs = {
        "Classify 4,025 walls, 30% of them coded": partial(classify, partly, SYSTEM),
        "The same, with a classifier": partial(classify, partly, SYSTEM, classifier=classifier),
        "Classify 100,000 walls": partial(classify, many, SYSTEM, classifier=classifier),
        "Train `auto`, 4,025 walls": partial(auto.fit, {"campus": walls}, SYSTEM),
    }
    times = {title: seconds(job) for title, job in jobs.items()}
    train_paper = partial(paper.fit, wide, walls.authored_code, walls.type_name.rename("types"))
    times["Train `paper`, 4,025 walls, 160 columns"] = seconds(train_paper, repeats=1)
    return pd.DataFrame({"CPU seconds": times})


def show(table: pd.DataFrame) -> None:
    print("| |", " | ".join(table.columns), "|")
    print("| --- " * (len(table.columns) + 1) + "|")
    for title, *cells in table.itertuples():
        figures = (f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}" for cell in cells)
        print("|", title, "|", " | ".join(figures), "|")
    print(flush=True)


def main(folder: str | Path = FOLDER) -> None:
    projects = read_projects(Path(folder))
    accuracy, predictions = held_out(projects)
    show(accuracy)
    show(calibration(predictions))
    show(random_splits(projects))
    show(speed(projects))


if __name__ == "__main__":
    main(*sys.argv[1:])
