"""Coded walls as examples, and the memory of which codes each type has had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.classification.answers import Floats
from models.classification.evidence import SIZE, THICKNESSES, WORD, Case, Evidence
from models.classification.tree import Tree
from models.classification.vocabulary import words

# An example's clues (as one text, which loads far quicker than a list), code and weight.
Known = tuple[str, str, float]

KEPT_PER_TYPE = 200
SERIES_ODDS = 0.7  # for each type of a series after the first
_CONTRARY = (
    {"flagged_external", "flagged_internal"},
    {"flagged_bearing", "flagged_nonbearing"},
    {"type_open", "type_enclosed"},
)
_SETTING_APART = set(THICKNESSES).union(*_CONTRARY)


class Example(NamedTuple):
    project: str
    case: Case
    code: str
    weight: float  # the examples of one type and code weigh about 1 together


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


def known_types(taught: Sequence[Example]) -> dict[str, list[Known]]:
    known: dict[str, list[Known]] = defaultdict(list)
    for _, case, code, weight in sorted(taught, key=lambda example: -example.weight):
        if (identity := _identity(case)) and len(known[identity]) < KEPT_PER_TYPE:
            known[identity].append((" ".join(case.clues), code, weight))
    return dict(known)


def _identity(case: Case) -> str:
    """Walls without a type name are known by their materials."""
    return case.type_name or " ".join(clue for clue in case.clues if clue.startswith(WORD))


def recall(
    cases: Sequence[Case], leaves: Floats, tree: Tree, types: Mapping[str, list[Known]], odds: float
) -> tuple[Floats, dict[int, str]]:
    """Lean towards the code that a type has had. Also gives that code, by case.

    `odds` are those of a type keeping its code when nothing about it has changed.
    """
    leaves, recalled = leaves.copy(), {}
    for i, case in enumerate(cases):
        if not (known := types.get(_identity(case))):
            continue
        votes, doubt = _votes(set(case.clues), known)
        leaves[i] = _leaning(leaves[i], tree, votes, odds * 0.15**doubt)
        recalled[i] = max(votes, key=lambda code: votes[code])
    return leaves, recalled


def recall_series(
    cases: Sequence[Case], leaves: Floats, tree: Tree, types: Mapping[str, list[Known]]
) -> tuple[Floats, dict[int, str]]:
    """As `recall`, for a new type in a series such as "QZ 1", "QZ 2" that has always had one code.

    Only the types that are as thick as the new one, and made and flagged alike, count.
    """
    series: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for name, known in types.items():
        for key, code in {(_series(name, clues.split()), code) for clues, code, _ in known}:
            series[key][code] += 1
    leaves, recalled = leaves.copy(), {}
    for i, case in enumerate(cases):
        if case.type_name in types or not words(case.type_name):
            continue
        alike = series[_series(case.type_name, case.clues)]
        if len(alike) == 1 and (others := alike.total() - 1):
            leaves[i] = _leaning(leaves[i], tree, alike, SERIES_ODDS * others)
            recalled[i] = next(iter(alike))
    return leaves, recalled


def _series(type_name: str, clues: Iterable[str]) -> tuple[str, ...]:
    telling = sorted(clue for clue in clues if clue in _SETTING_APART or clue.startswith(WORD))
    return (*words(type_name), *telling)


def _leaning(leaves: Floats, tree: Tree, votes: Mapping[str, float], odds: float) -> Floats:
    remembered = np.zeros(len(leaves))
    for code, vote in votes.items():
        within = (leaves + 1e-12) * tree.covers(code)
        remembered += vote * within / np.sqrt(within.sum())
    return np.asarray((leaves + odds * remembered / remembered.sum()) / (1 + odds))


def _votes(clues: set[str], known: Sequence[Known]) -> tuple[dict[str, float], int]:
    """Each earlier code of a type by how alike its walls are, and the fewest contradictions."""
    votes: dict[str, float] = defaultdict(float)
    doubts = []
    for theirs, code, weight in known:
        differing = clues.symmetric_difference(theirs.split())
        doubt = sum(pair <= differing for pair in _CONTRARY)
        doubt += sum(clue.startswith(f"{SIZE}:") for clue in differing) == 2
        doubts.append(doubt)
        votes[code] += weight**0.5 * 0.3 ** min(len(differing) + 2 * doubt, 50)
    return votes, min(doubts)


def used_once(memories: Sequence[Mapping[str, list[Known]]]) -> set[str]:
    """The codes that only one type has."""
    pairs = {(n, code) for types in memories for n, known in types.items() for _, code, _ in known}
    return {code for code, count in Counter(code for _, code in pairs).items() if count == 1}
