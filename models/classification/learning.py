"""What is learned from coded walls: corrections to the specialists, habits, and known types."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from models.classification import office_lists, regression, specialists, systems
from models.classification.answers import ANSWERS, COLUMNS, HAS, QUESTIONS, Floats, softmax
from models.classification.evidence import WORD, Case
from models.classification.memory import Example, Known, known_types
from models.classification.regression import Row, Weights
from models.classification.tree import Tree

# How far one example may move each kind of weight. A model's own codes say more about its other
# walls than another project's do.
EARLIER, OWN = 0.6, 1.0
TERM_VALUE, FACT_VALUE, WORD_VALUE, ANSWER_VALUE = 1.1, 0.4, 0.6, 1.0
BOLDNESS = 2.5  # habits are learned this much faster where no rule or title leads to the codes

TOO_COMMON = 4.0  # the restraint of a word that half of all types have
FOREIGN_ODDS = 20.0
CHUNK = 2000


@dataclass(frozen=True)
class Lessons:
    """Learned from one source: earlier projects, or the model at hand."""

    trust: float
    specialists: dict[str, Weights] = field(default_factory=dict)  # these hold in any system
    habits: Weights | None = None
    boldness: float = 1.0
    codes: list[str] = field(default_factory=list)
    known_types: dict[str, list[Known]] = field(default_factory=dict)


class Opinion(NamedTuple):
    answers: Floats  # [case, answer], probabilities
    leaves: Floats  # [case, leaf], probabilities


def _scores(cases: Sequence[Case], taught: Sequence[Lessons]) -> Floats:
    scores = specialists.weigh([case.clues for case in cases])
    for lessons in taught:
        rows = [_clue_row(case, lessons.trust) for case in cases]
        for question, weights in lessons.specialists.items():
            scores[:, COLUMNS[question]] += weights.score(rows, list(QUESTIONS[question]))
    return scores


def consult(cases: Sequence[Case], tree: Tree, taught: Sequence[Lessons]) -> Opinion:
    """What the specialists and the habits make of each case."""
    scores = _scores(cases, taught)
    answers, leaves = np.empty_like(scores), np.empty((len(cases), len(tree.under)))
    for start in range(0, len(cases), CHUNK):
        part = slice(start, start + CHUNK)
        beliefs = _beliefs(cases[part], scores[part])
        answers[part], leaves[part] = beliefs @ HAS, tree.spread(beliefs)
    odds = np.log(leaves) + office_lists.shared_words(tree.system, tree.leaves, cases)
    for lessons in taught:
        if lessons.habits:
            rows = _habit_rows(cases, answers, lessons.trust * lessons.boldness)
            odds += lessons.habits.score(rows, tree.nodes) @ tree.under.T
    return Opinion(answers, softmax(odds))


def _beliefs(cases: Sequence[Case], scores: Floats) -> Floats:
    beliefs = specialists.believe(scores)
    meanings = {code: _meaning(code) for code in {case.foreign_code for case in cases} if code}
    for row, case in zip(beliefs, cases, strict=True):
        if case.foreign_code:
            row *= meanings[case.foreign_code]
            row /= row.sum()
    return beliefs


def _meaning(foreign_code: str) -> Floats:
    """The odds that a code of another system gives each state."""
    system = systems.numbered_like([foreign_code])
    meant = np.zeros(len(HAS))
    if system and (code := system.read(foreign_code)):
        for leaf, share in office_lists.state_shares(system).items():
            if office_lists.related(system, leaf, code):
                meant += share
    return 1 + FOREIGN_ODDS * meant


def _clue_row(case: Case, trust: float) -> dict[str, float]:
    # Names are long or short by habit, and a long one should not be learned faster.
    spelled = sum(clue.startswith(WORD) for clue in case.clues)
    word = trust * WORD_VALUE * (4 / max(spelled, 1)) ** 0.5
    row = dict.fromkeys(case.clues, trust * FACT_VALUE)
    return row | {
        clue: word if clue.startswith(WORD) else trust * TERM_VALUE for clue in case.quotes
    }


def _habit_rows(cases: Sequence[Case], answers: Floats, trust: float) -> list[Row]:
    rows: list[Row] = []
    for case, shares in zip(cases, answers.tolist(), strict=True):
        likely = zip(ANSWERS, shares, strict=True)
        given = {f"is:{answer}": trust * ANSWER_VALUE * p for answer, p in likely if p > 0.1}
        rows.append(_clue_row(case, trust) | given)
    return rows


def learn(
    taught: Sequence[Example],
    tree: Tree,
    trust: float,
    *,
    earlier: Sequence[Lessons] = (),
    uncoded: Sequence[Case] = (),
    kept: Mapping[str, Weights] | None = None,
) -> Lessons:
    """Learn what `earlier` and the built-in knowledge get wrong. `kept` specialists stay.

    `uncoded` cases only show which clues are common.
    """
    cases = [example.case for example in taught]
    weight = np.array([example.weight for example in taught])
    held = _eased(_restraints([(c.type_name, c.clues) for c in (*cases, *uncoded)]), taught)

    tuned = dict(kept or {})
    rows: list[Row] = [_clue_row(case, trust) for case in cases]
    for question, (prior, fits) in questions(taught, tree, earlier).items():
        if question not in tuned:
            answers = list(QUESTIONS[question])
            tuned[question] = regression.fit(rows, prior, fits, weight, held, answers)

    covers = {code: tree.covers(code) for code in {example.code for example in taught}}
    agreement = np.array([covers[example.code] for example in taught])
    foreseen = np.average(agreement @ tree.foreseen, weights=weight)
    boldness = BOLDNESS if foreseen < 0.5 else 1.0
    opinion = consult(cases, tree, [*earlier, Lessons(trust, tuned)])
    rows = _habit_rows(cases, opinion.answers, trust * boldness)
    held = _restraints([(c.type_name, row) for c, row in zip(cases, rows, strict=True)]) | held
    habits = regression.fit(rows, opinion.leaves, agreement, weight, held, tree.nodes, tree.under)
    return Lessons(trust, tuned, habits, boldness, sorted(covers), known_types(taught))


def _restraints(features_by_type: Sequence[tuple[str, Iterable[str]]]) -> dict[str, float]:
    """What nearly all types share, such as an office's prefix, says little about any of them."""
    of_type: dict[str, set[str]] = defaultdict(set)
    for name, features in features_by_type:
        of_type[name].update(features)
    counts = Counter(feature for features in of_type.values() for feature in features)
    return {feature: (1 - count / (len(of_type) + 3)) ** -2 for feature, count in counts.items()}


def _eased(restraints: Mapping[str, float], taught: Sequence[Example]) -> dict[str, float]:
    """A word that several types share, always with the same code, is the office's name for it."""
    uses: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for example in taught:
        for clue in example.case.quotes:
            uses[clue].add((example.case.type_name, example.code))
    eased = dict(restraints)
    for clue, pairs in uses.items():
        is_unanimous = len({code for _, code in pairs}) == 1
        if clue.startswith(WORD) and is_unanimous and restraints[clue] < TOO_COMMON:
            eased[clue] /= min(len(pairs), 6)
    return eased


def questions(
    taught: Sequence[Example], tree: Tree, earlier: Sequence[Lessons] = ()
) -> dict[str, tuple[Floats, Floats]]:
    """For each question: its answers' probabilities, and the chance of the label given each."""
    cases = [example.case for example in taught]
    scores = _scores(cases, earlier)
    given_state = {c: tree.from_states @ tree.covers(c) + 0.01 for c in {e.code for e in taught}}
    prior, fits = np.empty_like(scores), np.empty_like(scores)
    for start in range(0, len(cases), CHUNK):
        part = slice(start, start + CHUNK)
        beliefs = _beliefs(cases[part], scores[part])
        prior[part] = beliefs @ HAS + 1e-12
        fits[part] = (beliefs * [given_state[e.code] for e in taught[part]]) @ HAS / prior[part]
    return {q: (prior[:, columns], fits[:, columns]) for q, columns in COLUMNS.items()}
