"""The specialists: one table of weights for each question, and what goes together."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models.classification.answers import ANSWERS, HAS, STATES, Floats, matching, softmax

# Where a concept was found, and how much it counts there.
NAME, MATERIAL = "name", "material"
MATERIAL_SHARE = 0.7
LAYER = "layer"


@dataclass(frozen=True)
class Knowledge:
    prior: Floats  # log odds of each state
    weights: Mapping[str, Floats]  # clue -> weight of each answer
    says: Mapping[str, str]  # concept or fact -> in words
    cores: frozenset[str]
    layers: frozenset[str]


@cache
def knowledge() -> Knowledge:
    data = tomllib.loads((Path(__file__).parent / "data" / "evidence.toml").read_text("utf-8"))
    concepts, facts = data["concepts"], data["facts"]
    weights = {fact: _row(entry["weights"]) for fact, entry in facts.items()}
    for concept, entry in concepts.items():
        weights[f"{NAME}:{concept}"] = _row(entry["weights"])
        weights[f"{MATERIAL}:{concept}"] = _row(entry["weights"]) * MATERIAL_SHARE
        if "as_layer" in entry:
            weights[f"{LAYER}:{concept}"] = _row(entry["as_layer"])
    return Knowledge(
        prior=_prior(data["roles"], data["together"]),
        weights=weights,
        says={key: entry["says"] for key, entry in (concepts | facts).items()},
        cores=frozenset(c for c, entry in concepts.items() if entry.get("core")),
        layers=frozenset(c for c, entry in concepts.items() if "as_layer" in entry),
    )


def _row(weights: Mapping[str, float]) -> Floats:
    row = np.zeros(len(ANSWERS))
    row[[ANSWERS.index(answer) for answer in weights]] = list(weights.values())
    return row


def _prior(roles: Mapping[str, float], together: Mapping[str, float]) -> Floats:
    prior = np.zeros(len(STATES))
    for rule, weight in together.items():
        prior[matching(rule)] += weight
    for role, share in roles.items():
        states = matching(role)
        prior[states] += np.log(share / np.exp(prior[states]).sum())
    return prior


def weigh(clues: Sequence[Sequence[str]]) -> Floats:
    """The built-in weight of every answer, for each row of clues."""
    weights = knowledge().weights
    scores = np.zeros((len(clues), len(ANSWERS)))
    for row, found in zip(scores, clues, strict=True):
        for clue in found:
            if clue in weights:
                row += weights[clue]
    return scores


def believe(scores: Floats) -> Floats:
    """The probability of every state, once the specialists' answers are made to agree."""
    return softmax(scores @ HAS.T + knowledge().prior)
