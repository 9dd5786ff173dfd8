"""Give every wall a code: the reviewer's, else the author's, else a prediction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from models.classification import flags, labels, learning, memory, position, predicting
from models.classification.classifier import Classifier
from models.classification.decisions import Decision
from models.classification.evidence import Case, Evidence, gather
from models.classification.labels import Labels
from models.classification.learning import Opinion
from models.classification.predicting import Suggestion
from models.classification.reasons import explain
from models.classification.systems import CodeSystem
from models.classification.texts import lookup
from models.classification.tree import MAX_USED_CODES, Tree, grow

COLUMNS = {
    "code": "str",
    "label": "str",
    "origin": "str",  # reviewed, authored or predicted; missing where there is no code
    "confidence": "float64",  # of predicted codes only
    "reasons": "str",
    "runner_up": "str",
    "flag": "str",  # sentences, each starting with one of the headings in flags.py
    "excluded": "str",  # the reviewer's reason
}
HABIT_TYPES = 3  # this many coded types show how fine an office codes


class Predictor(Protocol):
    """A classifier of another recipe."""

    def probabilities(self, walls: pd.DataFrame) -> pd.DataFrame: ...


def classify(
    walls: pd.DataFrame,
    system: CodeSystem,
    *,
    classifier: Classifier | Predictor | None = None,
    decisions: Iterable[Decision] = (),
    abbreviations: Mapping[str, str] | None = None,
    places: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One row of `COLUMNS` for each wall. Of several decisions on a type the last counts.

    `places` is what `position.locate` gave, for a caller that classifies the same walls again.
    """
    if walls.empty:
        return pd.DataFrame(index=walls.index, columns=list(COLUMNS)).astype(COLUMNS)
    index, walls = walls.index, walls.reset_index(drop=True)
    trained = classifier if isinstance(classifier, Classifier) else None
    abbreviations = {**(trained.abbreviations if trained else {}), **(abbreviations or {})}
    places = position.locate(walls) if places is None else places.reset_index(drop=True)
    given = labels.collect(walls, places, system, decisions)
    evidence = gather(walls, places, given.foreign, abbreviations)

    codes, rivals = _predict(walls, system, evidence, given, trained)
    if classifier and not isinstance(classifier, Classifier):
        other = _from_probabilities(classifier.probabilities(walls))
        codes = other.assign(group_confidence=other.confidence, is_stray=codes.is_stray)
    codes = _overrule(codes, given, walls.type_name)
    codes["runner_up"] = rivals.where(given.reviewed.isna()).fillna(codes.runner_up)
    codes["label"] = lookup(codes.code, {c: system.label(c) for c in codes.code.dropna().unique()})
    raised = [
        flags.reopened(walls.type_name, given, system),
        flags.doubtful(rivals, system),
        flags.foreign(given, system),
        flags.needs_split(walls.type_name, codes, system),
    ]
    excluded = {name: d.reason for name, d in given.holding.items() if d.action == "exclude"}
    codes["excluded"] = lookup(walls.type_name, excluded)
    codes["flag"] = flags.joined(raised).where(given.reviewed.isna() & codes.excluded.isna())
    return codes[list(COLUMNS)].astype(COLUMNS).set_axis(index)


def _predict(
    walls: pd.DataFrame,
    system: CodeSystem,
    evidence: Evidence,
    given: Labels,
    trained: Classifier | None,
) -> tuple[pd.DataFrame, pd.Series]:
    """A prediction for every wall, and a likelier code where the authored one is doubtful."""
    cases = evidence.cases
    own = memory.examples("", evidence, _commonest(given.to_learn(walls), system))
    taught = [trained.lessons_for(system)] if trained else []
    habitual = taught[0].codes if trained else []
    tree = grow(system, [*filter(system.owns, habitual), *(example.code for example in own)])

    opinion = unaided = learning.consult(cases, tree, taught)
    authored = given.authored.fillna(given.in_name).fillna(given.coarse)
    rivals = flags.likelier(authored, evidence.case_of, unaided.leaves, tree)
    if own and given.settled.hasnans:
        taught.append(learning.learn(own, tree, learning.OWN, earlier=taught, uncoded=cases))
        opinion = learning.consult(cases, tree, taught)

    prefixed = given.coarse.dropna()
    groups = dict(zip(walls.type_name[prefixed.index].tolist(), prefixed.tolist(), strict=True))
    suggestions = predicting.suggest(
        cases,
        opinion,
        tree,
        taught,
        depth=_depth(system, walls, given, [trained.depth] if trained and habitual else []),
        sharpness=trained.sharpness if trained else 1.0,
        within=[groups.get(case.type_name) for case in cases],
    )
    untaught = learning.consult(cases, tree, []) if trained else unaided
    is_learned = _is_learned(suggestions, untaught, opinion, tree)
    table = _table(cases, suggestions, groups, is_learned, opinion)
    return table.take(evidence.case_of).reset_index(drop=True), rivals


def _is_learned(
    suggestions: Sequence[Suggestion], unaided: Opinion, opinion: Opinion, tree: Tree
) -> list[bool]:
    """Whether coded walls have made each suggestion clearly likelier."""
    gains = opinion.leaves - unaided.leaves
    pairs = zip(suggestions, gains, strict=True)
    return [bool(found.code and gain @ tree.covers(found.code) > 0.1) for found, gain in pairs]


def _table(
    cases: Sequence[Case],
    suggestions: Sequence[Suggestion],
    groups: Mapping[str, str],
    is_learned: Sequence[bool],
    opinion: Opinion,
) -> pd.DataFrame:
    rows = []
    for i, (case, found) in enumerate(zip(cases, suggestions, strict=True)):
        taught = found.recalled or ("similar types are coded so" if is_learned[i] else "")
        if group := groups.get(case.type_name):
            taught = f"the type name starts with {group}"
        reasons = explain(case, opinion.answers[i], taught, has_code=found.code is not None)
        rows.append((found.code, found.confidence, found.runner_up, reasons))
    table = pd.DataFrame(rows, columns=["code", "confidence", "runner_up", "reasons"])
    return table.astype({name: COLUMNS[name] for name in table.columns}).assign(
        group_confidence=[found.group_confidence for found in suggestions],
        is_stray=[flags.is_stray(case) for case in cases],
    )


def _commonest(codes: pd.Series, system: CodeSystem) -> pd.Series:
    """Where nearly every type has a number of its own, learn the groups."""
    distinct = codes.dropna().unique().tolist()
    if len(distinct) <= MAX_USED_CODES:
        return codes
    groups = codes.map({code: system.parent(code) or code for code in distinct})
    counts = groups.groupby(groups).size().sort_values(ascending=False, kind="stable")
    return groups.where(groups.isin(counts.index[:MAX_USED_CODES]))


def _depth(system: CodeSystem, walls: pd.DataFrame, given: Labels, earlier: Sequence[int]) -> int:
    """Codes are given no finer than the office gives them: its rates stop there too."""
    shown = walls.type_name[given.authored.notna()].nunique() >= HABIT_TYPES
    if not (shown or earlier):
        return predicting.ANY_DEPTH
    return max([*earlier, *(len(system.lineage(c)) - 1 for c in given.settled.dropna().unique())])


def _from_probabilities(probabilities: pd.DataFrame) -> pd.DataFrame:
    shares = np.column_stack([probabilities.to_numpy(float), np.zeros(len(probabilities))])
    codes = np.array([*probabilities.columns, None], dtype=object)
    first, second = np.argsort(-shares, axis=1, kind="stable")[:, :2].T
    rows = np.arange(len(shares))
    return pd.DataFrame(
        {
            "code": pd.Series(codes[first], dtype="str"),
            "confidence": shares[rows, first].round(2),
            "runner_up": pd.Series(codes[second], dtype="str").where(shares[rows, second] > 0),
            "reasons": "The trained classifier's likeliest code.",
        }
    )


def _overrule(codes: pd.DataFrame, given: Labels, type_names: pd.Series) -> pd.DataFrame:
    """Put what people have said over the predictions, the weightiest last."""
    codes["origin"] = pd.Series("predicted", codes.index).where(codes.code.notna())
    unrefined = given.coarse.where(codes.code.isna() | (codes.code == given.coarse))
    decided = {
        name: d.reason
        or (f"Split in review ({d.split.describe()})." if d.split else "Decided in review.")
        for name, d in given.holding.items()
    }
    in_review = lookup(type_names, decided)
    for stated, origin, reasons in (
        (given.in_name.fillna(unrefined), "authored", "The type name starts with this code."),
        (given.authored, "authored", "Coded in the model."),
        (given.reviewed, "reviewed", in_review),
    ):
        if (rows := stated.notna()).any():
            said = {"code": stated, "origin": origin, "reasons": reasons}
            for column, value in (said | {"confidence": np.nan, "runner_up": np.nan}).items():
                codes[column] = codes[column].mask(rows, value)
    return codes
