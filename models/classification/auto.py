"""The `auto` recipe: train on coded projects, and score on what was held out."""

import dataclasses
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from models.classification import labels, learning, memory, position, predicting, scoring
from models.classification.answers import QUESTIONS, Floats, softmax
from models.classification.classifier import Classifier
from models.classification.decisions import Decision
from models.classification.evidence import Evidence, gather
from models.classification.learning import EARLIER, Lessons, Opinion
from models.classification.memory import Example
from models.classification.regression import Weights
from models.classification.systems import CodeSystem
from models.classification.tree import MAX_USED_CODES, Tree, grow
from models.errors import BadInput, TooLarge
from models.progress import Progress, unreported

# All that skops has to trust in order to load a classifier of this recipe.
PARTS = (Classifier, Lessons, Weights)
TRUSTED = [f"{kind.__module__}.{kind.__name__}" for kind in PARTS]

FOLDS = 5
SHARPNESSES = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)
WORSE = 0.02  # in log loss
SURE = 0.9
MOST_CLASSES_SHOWN = 200


class _Project(NamedTuple):
    name: str
    type_names: pd.Series
    codes: pd.Series  # to be scored against
    evidence: Evidence
    examples: list[Example]


class _Trial(NamedTuple):
    """Some cases of one project, as judged without them."""

    project: _Project
    cases: list[int]
    lessons: Lessons
    opinion: Opinion
    taught: list[Example]


def fit(
    tables: Mapping[str, pd.DataFrame],
    system: CodeSystem,
    *,
    decisions: Mapping[str, Iterable[Decision]] | None = None,
    abbreviations: Mapping[str, str] | None = None,
    previous: Classifier | None = None,
    score: bool = True,
    progress: Progress = unreported,
) -> Classifier:
    """Learn from wall tables, and decisions, by project. Nothing in it is random.

    With `previous`, a specialist is kept unless it has new evidence or has got worse.
    """
    projects = []
    for done, name in enumerate(sorted(tables)):
        progress("reading the walls", 0.3 * done / len(tables))
        if len(tables[name]):
            decided = (decisions or {}).get(name, ())
            projects.append(_project(name, tables[name], system, decided, abbreviations))
    projects = [project for project in projects if project.examples]
    taught = [example for project in projects for example in project.examples]
    tree = _tree(system, taught)

    progress("training", 0.3)
    seen = _seen(taught, tree)
    verdicts = _verdicts(taught, tree, seen, previous)
    former = previous.lessons.specialists if previous else {}
    kept = {question: former[question] for question in former if verdicts[question] == "kept"}
    lessons = learning.learn(taught, tree, EARLIER, kept=kept)

    trials = _trials(projects, tree, progress) if score else []
    depth = max(len(system.lineage(example.code)) - 1 for example in taught)
    classifier = Classifier(
        system.to_json(), lessons, dict(abbreviations or {}), depth, _sharpness(trials, tree)
    )
    scores: dict[str, Any] = {"held_out": None}
    if trials:
        scores = _scores(projects, _held_out(projects, trials, tree, classifier), system)
    return dataclasses.replace(
        classifier,
        scores=scores | {"specialists": verdicts},
        seen=seen,
        losses=_losses(taught, tree, lessons),
    )


def _project(
    name: str,
    walls: pd.DataFrame,
    system: CodeSystem,
    decisions: Iterable[Decision],
    abbreviations: Mapping[str, str] | None,
) -> _Project:
    walls = walls.reset_index(drop=True)
    places = position.locate(walls)
    given = labels.collect(walls, places, system, decisions)
    evidence = gather(walls, places, given.foreign, abbreviations)
    codes = given.to_learn(walls)
    return _Project(name, walls.type_name, codes, evidence, memory.examples(name, evidence, codes))


def _tree(system: CodeSystem, taught: Sequence[Example]) -> Tree:
    codes = {example.code for example in taught}
    if not codes:
        raise BadInput(f"No wall has a code of {system.title}, so there is nothing to learn from.")
    if len(codes) > MAX_USED_CODES:
        raise TooLarge(
            f"The walls have {len(codes):,} different codes; the limit is {MAX_USED_CODES}."
        )
    return grow(system, codes)


def _seen(taught: Sequence[Example], tree: Tree) -> dict[str, list[str]]:
    """The coded types that say something about each question."""
    seen = {}
    for question, (prior, fits) in learning.questions(taught, tree).items():
        # The label bears on a question if it moves the answer by five points or more.
        moved = prior * fits / (prior * fits).sum(axis=1, keepdims=True)
        telling = np.abs(moved - prior).max(axis=1) >= 0.05
        keys = {(e.project, e.case.type_name, e.code) for e in itertools.compress(taught, telling)}
        seen[question] = sorted(hashlib.sha256(repr(k).encode()).hexdigest()[:12] for k in keys)
    return seen


def _losses(taught: Sequence[Example], tree: Tree, lessons: Lessons) -> dict[str, float]:
    """How badly each specialist explains the labels, with the others as built in."""
    weights = [example.weight for example in taught]
    losses = {}
    for question, specialist in lessons.specialists.items():
        alone = Lessons(lessons.trust, {question: specialist})
        prior, fits = learning.questions(taught, tree, [alone])[question]
        losses[question] = float(-np.average(np.log((prior * fits).sum(axis=1)), weights=weights))
    return losses


def _verdicts(
    taught: Sequence[Example],
    tree: Tree,
    seen: Mapping[str, list[str]],
    previous: Classifier | None,
) -> dict[str, str]:
    if not previous:
        return dict.fromkeys(QUESTIONS, "fitted")
    losses = _losses(taught, tree, previous.lessons)
    verdicts = dict.fromkeys(QUESTIONS, "kept")
    for question in QUESTIONS:
        if seen[question] != previous.seen[question]:
            verdicts[question] = "refitted: new evidence"
        elif losses[question] > previous.losses[question] + WORSE:
            verdicts[question] = "refitted: got worse"
    return verdicts


def _trials(projects: Sequence[_Project], tree: Tree, progress: Progress) -> list[_Trial]:
    """Hold out whole projects in turn, or whole types where there is only one project."""

    def unit(project: str, type_name: str) -> str:
        return project if len(projects) > 1 else type_name

    taught = [example for project in projects for example in project.examples]
    units = sorted({unit(example.project, example.case.type_name) for example in taught})
    folds = [set(units[start::FOLDS]) for start in range(min(FOLDS, len(units)))]
    trials = []
    for done, fold in enumerate(folds if len(folds) > 1 else []):
        progress("scoring on held-out walls", 0.4 + 0.6 * done / len(folds))
        rest = [e for e in taught if unit(e.project, e.case.type_name) not in fold]
        lessons = learning.learn(rest, tree, EARLIER)
        for project in projects:
            cases = project.evidence.cases
            held = [i for i, case in enumerate(cases) if unit(project.name, case.type_name) in fold]
            if held:
                opinion = learning.consult([cases[i] for i in held], tree, [lessons])
                trials.append(_Trial(project, held, lessons, opinion, rest))
    return trials


def _sharpness(trials: Sequence[_Trial], tree: Tree) -> float:
    """Temper the probabilities if the held-out walls show them to be too sure."""
    loss = 2.0 * np.log(SHARPNESSES) ** 2  # so that a handful of types cannot move it far
    for trial in trials:
        cases = trial.project.evidence.cases
        row = {cases[case][:2]: i for i, case in enumerate(trial.cases)}
        held = [example for example in trial.project.examples if example.case[:2] in row]
        odds: Floats = np.log(trial.opinion.leaves[[row[e.case[:2]] for e in held]] + 1e-300)
        agreement = np.array([tree.covers(example.code) for example in held])
        weight = np.array([example.weight for example in held])
        for i, sharpness in enumerate(SHARPNESSES):
            loss[i] -= weight @ np.log((softmax(odds * sharpness) * agreement).sum(axis=1) + 0.01)
    return SHARPNESSES[int(loss.argmin())]


def _held_out(
    projects: Sequence[_Project], trials: Sequence[_Trial], tree: Tree, classifier: Classifier
) -> dict[str, pd.DataFrame]:
    """For each wall: the held-out code and confidence, and the code by looking up its type."""
    rows: dict[str, dict[int, tuple[Any, ...]]] = {project.name: {} for project in projects}
    for project, held, lessons, opinion, taught in trials:
        cases = [project.evidence.cases[i] for i in held]
        suggestions = predicting.suggest(
            cases, opinion, tree, [lessons], depth=classifier.depth, sharpness=classifier.sharpness
        )
        by_type, commonest = _lookup_table(taught)
        for i, case, found in zip(held, cases, suggestions, strict=True):
            looked_up = by_type.get(case.type_name, commonest)
            rows[project.name][i] = (found.code, found.confidence, looked_up)
    columns = ["code", "confidence", "looked_up"]
    return {
        project.name: pd.DataFrame.from_dict(rows[project.name], "index", columns=columns)
        .reindex(project.evidence.case_of)
        .reset_index(drop=True)
        for project in projects
    }


def _lookup_table(taught: Sequence[Example]) -> tuple[dict[str, str], str]:
    """The rule sheet that a classifier has to beat: a type's code, else the commonest code."""
    table = pd.DataFrame(
        [(e.case.type_name, e.code, e.weight) for e in taught], columns=["name", "code", "weight"]
    )
    ranked = table.groupby(["name", "code"]).weight.sum().sort_values(kind="stable")
    return dict(ranked.index.tolist()), table.groupby("code").weight.sum().idxmax()


def _scores(
    projects: Sequence[_Project], held_out: Mapping[str, pd.DataFrame], system: CodeSystem
) -> dict[str, Any]:
    """Means over projects. An abstention, or a code coarser than the label, counts as wrong."""
    by_project = {}
    sure: list[bool] = []
    truths, answers = [], []
    for project in projects:
        coded = project.codes.notna()
        truth, found = project.codes[coded], held_out[project.name][coded]
        right = agrees(found.code, truth, system)
        groups = truth.map({code: system.lineage(code)[0] for code in truth.unique()})
        by_project[project.name] = {
            "walls": len(truth),
            "accuracy": float(right.mean()),
            "accuracy_by_type": float(right.groupby(project.type_names[coded]).mean().mean()),
            "group_accuracy": float(agrees(found.code, groups, system).mean()),
            "type_lookup_accuracy": float(agrees(found.looked_up, truth, system).mean()),
        }
        on_the_way = right | agrees(truth, found.code, system)
        sure += on_the_way[found.confidence >= SURE].tolist()
        truths.append(truth)
        answers.append(found.code.mask(right, truth))  # a finer code counts as its class
    table = pd.DataFrame(by_project).T
    return {
        "held_out": "projects" if len(projects) > 1 else "types",
        **{name: float(mean) for name, mean in table.mean().items()},
        "walls": int(table.walls.sum()),
        "confident_walls": len(sure),
        "confident_accuracy": float(np.mean(sure)) if sure else None,
        "projects": by_project,
        **_by_class(pd.concat(truths), pd.concat(answers)),
    }


def _by_class(truth: pd.Series, found: pd.Series) -> dict[str, Any]:
    """Over the walls of all projects together."""
    if not 1 < truth.nunique() <= MOST_CLASSES_SHOWN:
        return {}
    pooled = scoring.score(truth, found)
    return {"classes": pooled["classes"], "confusion": pooled["confusion"]}


def agrees(found: pd.Series, truth: pd.Series, system: CodeSystem) -> pd.Series:
    """Whether each code found is the true one, or lies within it."""
    pairs = list(zip(_listed(found), _listed(truth), strict=True))
    verdicts = {
        (code, true): bool(code and true and system.listed(true) in system.lineage(code))
        for code, true in set(pairs)
    }
    return pd.Series([verdicts[pair] for pair in pairs], found.index, dtype=bool)


def _listed(codes: pd.Series) -> list[str | None]:
    return [code if isinstance(code, str) else None for code in codes.tolist()]
