"""Which of two classifiers does better on wall types that neither has seen."""

import zlib
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from models.classification.auto import agrees
from models.classification.data_sets import DataSet, updated
from models.classification.recipes import Recipe, Trained, apply, labels_of, refit
from models.errors import BadInput
from models.progress import Progress, unreported

FOLDS = 3


@dataclass(frozen=True)
class Comparison:
    """Each score is the share of a type's walls that got their code, averaged over the types."""

    first: float
    second: float
    types: int


def is_comparable(first: Recipe, second: Recipe) -> bool:
    return first.target == second.target and first.system.name == second.system.name


def compare(
    first: tuple[Trained, DataSet], second: tuple[Trained, DataSet], progress: Progress = unreported
) -> Comparison:
    """Both are tested on the walls of both, each refitted on its own rows less the tested types.

    Their own scores would not do, since they were measured on different walls.
    """
    if not is_comparable(first[0].recipe, second[0].recipe):
        raise BadInput("They differ in code system or target, so their scores cannot be compared.")
    recipe = second[0].recipe
    walls = updated(first[1], second[1])
    labels = labels_of(walls, recipe)
    test, types = walls.without(recipe.target), _types(walls)
    names = sorted(types[labels.notna()].unique(), key=lambda name: zlib.crc32(name.encode()))
    scores = []
    for side, (trained, own) in enumerate((first, second)):
        codes = pd.Series(index=labels.index, dtype="str")
        for fold in range(FOLDS):
            progress("comparing on unseen types", (side * FOLDS + fold) / (2 * FOLDS))
            rest = own.select(~_types(own).isin(names[fold::FOLDS]))
            # With nothing left to learn from, the fold counts as wrong.
            with suppress(BadInput):
                predicted = apply(test, refit(trained, rest), trained.recipe.system).code
                codes = codes.mask(types.isin(names[fold::FOLDS]), predicted)
        right = agrees(codes, labels, recipe.system)[labels.notna()]
        scores.append(round(float(right.groupby(types).mean().mean()), 4))
    return Comparison(scores[0], scores[1], len(names))


def _types(data: DataSet) -> pd.Series:
    """Walls without a type name are each a type of their own."""
    names = data.walls.type_name
    return names.mask(names == "", data.projects + " " + data.walls.element_id)


def changes(data: DataSet, before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """By project and type, the walls whose code differs between two results of `apply`."""
    walls = data.walls.assign(project=data.projects, before=before.code, after=after.code)
    changed = walls[walls.before.fillna("") != walls.after.fillna("")]
    groups = changed.groupby(["project", "type_name", "before", "after"], dropna=False)
    table = groups.size().to_frame("walls").assign(area_m2=groups.area_m2.sum(min_count=1).round(2))
    return table.reset_index().sort_values("walls", ascending=False, kind="stable")
