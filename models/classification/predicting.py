"""From cases to suggested codes, with a confidence and a runner-up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from models.classification import memory
from models.classification.answers import Floats, Ints, softmax
from models.classification.evidence import THICKNESSES, WORD, Case
from models.classification.learning import EARLIER, OWN, Lessons, Opinion
from models.classification.specialists import knowledge
from models.classification.tree import LIKELY, Tree

ANY_DEPTH = 99
LIKELY_FROM_THICKNESS, LIKELY_FROM_NOTHING = 0.58, 0.65
RUNNER_UP = 0.03
RECALL = {EARLIER: (15.0, "in earlier projects"), OWN: (30.0, "in this model")}
# Alone, these would only repeat what most walls are.
_SIZES = {"slender", "medium", "low", "tall", "above_ground", "name:wall", "internal_by_default"}
_SIZES |= {"external_by_default"}


@dataclass(frozen=True)
class Suggestion:
    code: str | None
    confidence: float
    runner_up: str | None
    recalled: str  # in words, where the type is known
    group_confidence: float = np.nan


def suggest(
    cases: Sequence[Case],
    opinion: Opinion,
    tree: Tree,
    taught: Sequence[Lessons],
    *,
    depth: int = ANY_DEPTH,
    sharpness: float = 1.0,
    within: Sequence[str | None] = (),
) -> list[Suggestion]:
    """`within` holds, for each case, a group that its code must be in."""
    if not tree.nodes:
        return [Suggestion(None, np.nan, None, "")] * len(cases)
    leaves = softmax(np.log(opinion.leaves + 1e-300) * sharpness)
    recalled: dict[int, str] = {}
    recalled_series: dict[int, str] = {}
    for lessons in taught:
        odds, where = RECALL[lessons.trust]
        leaves, codes = memory.recall_series(cases, leaves, tree, lessons.known_types)
        recalled_series |= {
            i: f"types of this name are coded {c} {where}" for i, c in codes.items()
        }
        leaves, codes = memory.recall(cases, leaves, tree, lessons.known_types, odds)
        recalled |= {i: f"this type is coded {code} {where}" for i, code in codes.items()}
    for i, group in enumerate(within):
        if group:
            leaves[i] = leaves[i] * tree.covers(group) + 1e-300
            leaves[i] /= leaves[i].sum()
    shares = leaves @ tree.under
    chosen = tree.choose(_without_serials(shares, tree, taught, recalled), depth)
    rivals = _runners_up(shares, chosen, tree, depth)
    learned = {f for lessons in taught for w in lessons.specialists.values() for f in w.features}
    recalled = recalled_series | recalled
    groups = (shares * (tree.depth == 0)).max(axis=1)
    suggestions = []
    for i, (case, node) in enumerate(zip(cases, chosen.tolist(), strict=True)):
        share, code = shares[i, node], tree.nodes[node]
        is_founded = i in recalled or _is_telling(case, learned)
        is_sized = any(clue in THICKNESSES for clue in case.clues)
        unfounded = LIKELY_FROM_THICKNESS if is_sized else LIKELY_FROM_NOTHING
        if groups[i] >= (LIKELY if is_founded else unfounded):
            known = recalled.get(i, "")
            suggestions.append(Suggestion(code, stated(share), rivals[i], known, groups[i]))
        else:
            suggestions.append(Suggestion(None, np.nan, code if share > 0.15 else None, ""))
    return suggestions


def _without_serials(
    shares: Floats, tree: Tree, taught: Sequence[Lessons], recalled: Collection[int]
) -> Floats:
    """In 224005 the last digits number one type, and so fit no other."""
    once = memory.used_once([lessons.known_types for lessons in taught])
    serial = [code in once and code not in tree.system.codes for code in tree.nodes]
    is_new = np.ones((len(shares), 1), dtype=bool)
    is_new[list(recalled)] = False
    return np.where(is_new & serial & (tree.depth > 0), 0, shares)


def stated(probability: float) -> float:
    """In steps of 0.05: finer figures would be noise, and would change with every version."""
    return 0.99 if probability >= 0.99 else float(np.floor(probability * 20 + 1e-6) / 20)


def _is_telling(case: Case, learned: Collection[str]) -> bool:
    if case.foreign_code or any(clue in learned for clue in case.quotes if clue.startswith(WORD)):
        return True
    return any(clue in knowledge().weights and clue not in _SIZES for clue in case.clues)


def _runners_up(shares: Floats, chosen: Ints, tree: Tree, depth: int) -> list[str | None]:
    """The likeliest other code of the same depth, or the likeliest refinement of a group."""
    related = tree.under.T @ tree.under > 0
    level = tree.depth[chosen][:, None]
    beside = ~related[chosen] & (tree.depth <= level)
    # A rival group counts only through its finer codes, where it has them at this depth.
    has_finer = (related & (tree.depth == tree.depth[:, None] + 1)).any(axis=1)
    beside &= (tree.depth == level) | ~has_finer
    below = related[chosen] & (tree.depth == level + 1) & (level < depth)
    rivals = np.where(beside | below, shares, 0)
    best = zip(rivals.argmax(axis=1).tolist(), rivals.max(axis=1).tolist(), strict=True)
    return [tree.nodes[node] if share >= RUNNER_UP else None for node, share in best]
