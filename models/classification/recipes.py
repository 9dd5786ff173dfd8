"""Training and applying a classifier of either recipe."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from models.classification import auto, systems
from models.classification.classify import classify
from models.classification.data_sets import CODE, DataSet, Units
from models.classification.decisions import Decision
from models.classification.exploration import describe_columns
from models.classification.systems import CodeSystem
from models.errors import BadInput
from models.progress import Progress, unreported
from models.walls import SCHEMA, wall_table

RecipeName = Literal["auto", "paper"]


@dataclass(frozen=True)
class Recipe:
    """With the rows, all that it takes to fit the same classifier again."""

    name: RecipeName
    system: CodeSystem
    target: str = CODE
    features: tuple[str, ...] = ()  # `auto` finds its own evidence unless some are named
    seed: int = 0
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    units: Units = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"system": self.system.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Recipe":
        system = CodeSystem.from_json(data["system"])
        units = {name: tuple(unit) for name, unit in data["units"].items()}
        return cls(
            **{**data, "system": system, "features": tuple(data["features"]), "units": units}
        )


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    classifier: Any  # what `classify` takes


def plan(
    data: DataSet,
    name: RecipeName | None = None,
    *,
    system: CodeSystem | None = None,
    target: str | None = None,
    features: Sequence[str] = (),
    seed: int = 0,
    abbreviations: Mapping[str, str] | None = None,
) -> tuple[Recipe, list[str]]:
    """Turn the user's choices into a recipe, with remarks on what was left out."""
    column = data.find(target) if target else CODE
    system = system or _system_of(data, column)
    chosen = tuple(dict.fromkeys(map(data.find, features)))
    if column in chosen:
        raise BadInput(f'"{data.title(column)}" is the target, and so cannot be a feature.')
    further = [data.title(feature) for feature in chosen if feature not in SCHEMA]
    has_names = (data.walls.type_name != "").any() or data.walls.materials.count()
    name = name or ("auto" if has_names and not further else "paper")
    recipe = Recipe(name, system, column, chosen, seed, dict(abbreviations or {}))
    notes = _check_labels(data, recipe)
    if name == "auto":
        if further:
            raise BadInput(
                f'The auto recipe does not know the column "{further[0]}". '
                "The paper recipe learns from any column."
            )
        return recipe, notes
    columns = describe_columns(data, column)
    chosen = chosen or tuple(name for name, about in columns.items() if not about.left_out)
    for feature, about in columns.items():
        if about.leaks and feature in chosen:
            notes.append(f'"{about.name}" gives the target away, so the scores flatter.')
        elif about.leaks and not features:
            notes.append(f'"{about.name}" gives the target away, and was left out.')
    return dataclasses.replace(recipe, features=chosen, units=data.units()), notes


def labels_of(data: DataSet, recipe: Recipe) -> pd.Series:
    """Each wall's label as a code of the system. Missing where it has none, or another system's."""
    given = data.labels(recipe.target)
    labels = given.map({text: recipe.system.read(text) for text in given.dropna().unique()})
    labels = labels.astype("str")
    if recipe.target == CODE:
        in_names = systems.leading_codes(data.walls, recipe.system)
        labels = labels.fillna(data.walls.type_name.map(in_names).astype("str"))
    return labels


def train(
    data: DataSet, recipe: Recipe, previous: Trained | None = None, progress: Progress = unreported
) -> Trained:
    """`previous` lends `auto` the specialists that need no refitting."""
    if recipe.name == "auto":
        earlier = previous.classifier if previous and previous.recipe.name == "auto" else None
        return _fit_auto(data, recipe, previous=earlier, progress=progress)
    from models.classification import paper

    table, labels = _labelled(data, recipe)
    groups = data.projects[labels.index].rename("projects")
    if groups.nunique() == 1:
        groups = data.walls.type_name[labels.index].rename("types")
    classifier = paper.fit(table, labels, groups, seed=recipe.seed, progress=progress)
    return Trained(recipe, dataclasses.replace(classifier, system_json=recipe.system.to_json()))


def refit(trained: Trained, data: DataSet) -> Trained:
    """The same classifier on other rows, without choosing an algorithm again or scoring it."""
    recipe = trained.recipe
    if recipe.name == "auto":
        return _fit_auto(data, recipe, score=False)
    from models.classification import paper

    table, labels = _labelled(data, recipe)
    classifier = paper.fit_one(table, labels, trained.classifier.algorithm, recipe.seed)
    return Trained(recipe, dataclasses.replace(classifier, system_json=recipe.system.to_json()))


def apply(
    data: DataSet,
    trained: Trained | None,
    system: CodeSystem,
    *,
    decisions: Iterable[Decision] = (),
    abbreviations: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The result of `classify`, with each project looked at as a building of its own."""
    walls = _evidence(data, trained.recipe) if trained else data.walls
    if trained and trained.recipe.name == "paper":
        if trained.recipe.system.name != system.name:
            raise BadInput(
                f"This classifier gives codes of {trained.recipe.system.title}, not {system.title}."
            )
        features = data.features(trained.recipe.features, trained.recipe.units)
        found = features.dropna(axis="columns", how="all").drop(
            columns="type_name", errors="ignore"
        )
        walls = walls.drop(columns=list(found), errors="ignore").join(found)
    classifier, decisions = trained.classifier if trained else None, list(decisions)
    parts = [
        classify(
            building,
            system,
            classifier=classifier,
            decisions=decisions,
            abbreviations=abbreviations,
        )
        for _, building in walls.groupby(data.projects, sort=False)
    ]
    return pd.concat(parts).sort_index()


def check_features(data: DataSet, recipe: Recipe, source: str) -> list[str]:
    """Remarks on the columns that a classifier learned from, and that `source` lacks."""
    table = data.features(recipe.features, recipe.units)
    missing = [str(name) for name, values in table.items() if not values.count()]
    if not missing:
        return []
    names = ", ".join(missing[:10]) + (" and more" if len(missing) > 10 else "")
    if recipe.name == "paper" and len(missing) == len(recipe.features):
        raise BadInput(f"{source} has none of the columns that the classifier needs: {names}.")
    return [f"{source} lacks columns that the classifier learned from: {names}."]


def _system_of(data: DataSet, target: str) -> CodeSystem:
    labels = data.labels(target)
    if target == CODE:
        return systems.for_training(data.walls)
    values = sorted(labels.dropna().unique())
    builtin = systems.numbered_like(values)
    if builtin and all(map(builtin.read, values)):
        return builtin
    return systems.from_list(data.title(target), [(value, "") for value in values])


def _check_labels(data: DataSet, recipe: Recipe) -> list[str]:
    given, labels = data.labels(recipe.target), labels_of(data, recipe)
    foreign = given[given.notna() & labels.isna()]
    examples = ", ".join(foreign.unique()[:3])
    if labels.count() == 0 and len(foreign):
        raise BadInput(f"None of the codes, such as {examples}, is one of {recipe.system.title}.")
    if labels.count() == 0:
        raise BadInput(
            'No wall has a code to learn from. Name their column "Assembly Code", or choose it as '
            "the target. Wythe's own predictions do not count."
        )
    if len(foreign):
        return [
            f"{len(foreign):,} walls have codes that are not of {recipe.system.title}, such as "
            f"{examples}. They were not learned from."
        ]
    return []


def _labelled(data: DataSet, recipe: Recipe) -> tuple[pd.DataFrame, pd.Series]:
    labels = labels_of(data, recipe).dropna()
    return data.columns().reindex(index=labels.index, columns=list(recipe.features)), labels


def _evidence(data: DataSet, recipe: Recipe) -> pd.DataFrame:
    """The wall table with the target as its code, and without the fields that must not be seen."""
    hidden = {recipe.target} - {CODE}
    if recipe.features and recipe.name == "auto":
        hidden |= SCHEMA.keys() - {*recipe.features, CODE, "element_id", "type_name"}
    if not hidden:
        return data.walls
    walls = data.walls.drop(columns=list(hidden), errors="ignore")
    return wall_table(walls.assign(authored_code=data.labels(recipe.target)))


def _fit_auto(data: DataSet, recipe: Recipe, **options: Any) -> Trained:
    projects = dict(iter(_evidence(data, recipe).groupby(data.projects, sort=False)))
    classifier = auto.fit(projects, recipe.system, abbreviations=recipe.abbreviations, **options)
    return Trained(recipe, classifier)
