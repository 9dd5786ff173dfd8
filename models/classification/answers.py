"""The four questions about a wall, and every combination of their answers."""

import itertools
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# Answers are named once across the questions, so that a rule is a plain row of words.
QUESTIONS: dict[str, dict[str, str]] = {
    "place": {"outside": "outside", "inside": "inside", "ground": "against the ground"},
    "role": {
        "wall": "wall",  # structure if it bears, else a partition or infill
        "lining": "lining",
        "finish": "finish",
        "parapet": "parapet",
        "skirt": "bulkhead",
        "foundation": "foundation",
        "retaining": "retaining wall",
        "frame": "door or window",
        "roof": "part of a roof",
        "other": "not a wall",
    },
    "build": {
        "precast": "precast",
        "cast": "cast in place",
        "masonry": "masonry",
        "cavity": "masonry with a cavity",
        "framed": "framed",
        "glazed": "glazed",
        "movable": "movable",
        "insulation": "insulation",
        "bonded": "tiled, plastered or coated",
        "mounted": "boards or panels",
        "membrane": "membrane",
    },
    "bearing": {"bearing": "load-bearing", "nonbearing": "not load-bearing"},
}
WORDS = {answer: words for answers in QUESTIONS.values() for answer, words in answers.items()}
ANSWERS = list(WORDS)
COLUMNS = {q: [ANSWERS.index(answer) for answer in answers] for q, answers in QUESTIONS.items()}

# A state is one answer to each question. HAS[state, answer] is 1 where the state has the answer.
STATES = list(itertools.product(*QUESTIONS.values()))
HAS: Floats = np.zeros((len(STATES), len(ANSWERS)))
np.put_along_axis(HAS, np.array(list(itertools.product(*COLUMNS.values()))), 1.0, axis=1)


@cache
def matching(rule: str) -> NDArray[np.bool_]:
    """The states that a rule such as "inside masonry cavity" covers.

    Answers to one question are alternatives, and a question that is left out is free.
    """
    named = {ANSWERS.index(word) for word in rule.split()}
    covered = np.ones(len(STATES), dtype=bool)
    for columns in COLUMNS.values():
        if chosen := sorted(named.intersection(columns)):
            covered &= HAS[:, chosen].any(axis=1)
    return covered


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
