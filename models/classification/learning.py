"""What is learned from coded walls: corrections to the specialists, habits, and known types."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.classification import office_lists, regression, specialists, systems
from models.classification.answers import ANSWERS, COLUMNS, HAS, QUESTIONS, Floats, softmax
from models.classification.evidence import SIZE, WORD, Case, Evidence
from models.classification.regression import Row, Weights
from models.classification.tree import Tree

# How far one example may move each kind of weight. A model's own codes say more about its other
# walls than another project's do.
EARLIER, OWN = 0.6, 1.0
CLUE_VALUE, WORD_VALUE, ANSWER_VALUE = 0.8, 0.6, 1.1
BOLDNESS = 2.5  # habits are learned this much faster where no rule or title leads to the codes

# The odds that a type keeps the code that it had, when nothing else about it differs.
RECALL = {EARLIER: 15.0, OWN: 30.0}
FOREIGN_ODDS = 20.0
CHUNK = 2000
_CONTRARY = {"flagged_external": "flagged_internal", "flagged_bearing": "flagged_nonbearing"}


class Example(NamedTuple):
    project: str
    case: Case
    code: str
    weight: float  # the examples of one type and code weigh about 1 together


@dataclass(frozen=True)
class Lessons:
    """Learned from one source: earlier projects, or the model at hand."""

    trust: float
    specialists: dict[str, Weights] = field(default_factory=dict)  # these hold in any system
    habits: Weights | None = None
    boldness: float = 1.0
    codes: list[str] = field(default_factory=list)
    # For each type: its examples' clues (as one text, which loads far quicker), code and weight.
    known_types: dict[str, list[tuple[str, str, float]]] = field(default_factory=dict)


class Opinion(NamedTuple):
    scores: Floats  # [case, answer]
    answers: Floats  # [case, answer], probabilities
    leaves: Floats  # [case, leaf], probabilities


def examples(project: str, evidence: Evidence, codes: pd.Series) -> list[Example]:
    """A type with 500 walls is one decision. Shares are coarse, so that a few walls move none."""
    coded = codes.notna().to_numpy()
    counts = Counter(zip(evidence.case_of[coded].tolist(), codes[coded].tolist(), strict=True))
    of_type: Counter[str] = Counter()
    of_code: Counter[tuple[str, str]] = Counter()
    for (case, code), count in counts.items():
        of_type[evidence.cases[case].type_name] += count
        of_code[evidence.cases[case].type_name, code] += count
    found = []
    for (case, code), count in sorted(counts.items()):
        name = evidence.cases[case].type_name
        share = count / np.sqrt(of_type[name] * of_code[name, code])
        found.append(Example(project, evidence.cases[case], code, 2.0 ** round(np.log2(share))))
    return found


def consult(cases: Sequence[Case], tree: Tree, taught: Iterable[Lessons]) -> Opinion:
    """What the specialists and the habits make of each case."""
    taught = list(taught)
    scores = specialists.weigh([case.clues for case in cases])
    for lessons in taught:
        rows = [_clue_row(case, lessons.trust) for case in cases]
        for question, weights in lessons.specialists.items():
            scores[:, COLUMNS[question]] += weights.score(rows, list(QUESTIONS[question]))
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
    return Opinion(scores, answers, softmax(odds))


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
    word = trust * WORD_VALUE * min(1, (3 / max(spelled, 1)) ** 0.5)
    return {clue: word if clue.startswith(WORD) else trust * CLUE_VALUE for clue in case.clues}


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
    earlier: Sequence[Lessons] = (),
    kept: Mapping[str, Weights] | None = None,
) -> Lessons:
    """Learn what `earlier` and the built-in knowledge get wrong. `kept` specialists stay."""
    if not taught:
        return Lessons(trust)
    cases = [example.case for example in taught]
    weight = np.array([example.weight for example in taught])
    covers = {code: tree.covers(code) for code in {example.code for example in taught}}
    agreement = np.array([covers[example.code] for example in taught])

    tuned = dict(kept or {})
    rows = [_clue_row(case, trust) for case in cases]
    for question, (prior, fits) in questions(taught, tree, earlier).items():
        if question not in tuned:
            tuned[question] = regression.fit(rows, prior, fits, weight, list(QUESTIONS[question]))

    opinion = consult(cases, tree, [*earlier, Lessons(trust, tuned)])
    foreseen = np.average(agreement @ tree.foreseen, weights=weight)
    boldness = BOLDNESS if foreseen < 0.5 else 1.0
    habit_rows = _habit_rows(cases, opinion.answers, trust * boldness)
    habits = regression.fit(habit_rows, opinion.leaves, agreement, weight, tree.nodes, tree.under)
    known = defaultdict(list)
    for example in taught:
        known[_identity(example.case)].append((" ".join(example.case.clues), *example[2:]))
    known.pop("", None)
    return Lessons(trust, tuned, habits, boldness, sorted(covers), dict(known))


def questions(
    taught: Sequence[Example], tree: Tree, earlier: Sequence[Lessons] = ()
) -> dict[str, tuple[Floats, Floats]]:
    """For each question: its answers' probabilities, and the chance of the label given each."""
    cases = [example.case for example in taught]
    beliefs = _beliefs(cases, consult(cases, tree, earlier).scores)
    given_state = {c: tree.from_states @ tree.covers(c) + 0.01 for c in {e.code for e in taught}}
    prior = beliefs @ HAS + 1e-12
    fits = (beliefs * np.array([given_state[example.code] for example in taught])) @ HAS / prior
    return {q: (prior[:, columns], fits[:, columns]) for q, columns in COLUMNS.items()}


def _identity(case: Case) -> str:
    """Walls without a type name are known by their materials."""
    return case.type_name or " ".join(clue for clue in case.clues if clue.startswith(WORD))


def recall(
    cases: Sequence[Case], leaves: Floats, tree: Tree, lessons: Lessons
) -> tuple[Floats, dict[int, str]]:
    """Lean towards the code that a type has had. Also gives that code, by case."""
    leaves, recalled = leaves.copy(), {}
    covers: dict[str, Floats] = {}
    for i, case in enumerate(cases):
        if not (known := lessons.known_types.get(_identity(case))):
            continue
        votes, doubt = _votes(set(case.clues), known)
        remembered = np.zeros(leaves.shape[1])
        for code, vote in votes.items():
            if code not in covers:
                covers[code] = tree.covers(code)
            within = leaves[i] * covers[code] + 1e-300
            remembered += vote * within / np.sqrt(within.sum())
        odds = RECALL[lessons.trust] * 0.15**doubt
        leaves[i] = (leaves[i] + odds * remembered / remembered.sum()) / (1 + odds)
        recalled[i] = max(votes, key=lambda code: votes[code])
    return leaves, recalled


def _votes(
    clues: set[str], known: Sequence[tuple[str, str, float]]
) -> tuple[dict[str, float], int]:
    """Each earlier code of a type by how alike its walls are, and the fewest contradictions."""
    votes: dict[str, float] = defaultdict(float)
    doubts = []
    for theirs, code, weight in known:
        differing = clues.symmetric_difference(theirs.split())
        doubt = sum({a, b} <= differing for a, b in _CONTRARY.items())
        doubt += {"type_open", "type_enclosed"} <= differing
        doubt += sum(clue.startswith(SIZE + ":") for clue in differing) == 2
        doubts.append(doubt)
        votes[code] += weight**0.5 * 0.3 ** min(len(differing) + 2 * doubt, 50)
    return votes, min(doubts)
