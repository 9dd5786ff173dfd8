"""The codes that can be predicted, and the step from the specialists' answers to them."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models.classification import office_lists
from models.classification.answers import STATES, Floats, Ints
from models.classification.systems import CodeSystem

MAX_USED_CODES = 500
LIKELY = 0.35  # no code is given below this probability
SURE = 0.6  # a finer code is given from this share of its group
UNFORESEEN = 0.03  # the share of walls that are coded in a way that no clue foretells


@dataclass(frozen=True)
class Tree:
    """Probabilities are over the leaves and a last column for "none of these"."""

    system: CodeSystem
    leaves: list[str]
    nodes: list[str]  # the leaves and all codes above them, sorted
    under: Floats  # [leaf, node] is 1 where the node is the leaf or above it
    depth: Ints  # of each node
    from_states: Floats  # [state, leaf]
    foreseen: Floats  # 1 for the leaves that a rule or title leads to

    def covers(self, code: str) -> Floats:
        """The leaves that agree with a code: a label may be coarser or finer than they are."""
        for step in reversed(self.system.lineage(code)):
            at = bisect_left(self.nodes, step)
            if self.nodes[at : at + 1] == [step]:
                return self.under[:, at]
        return np.append(np.zeros(len(self.leaves)), 1.0)

    def spread(self, beliefs: Floats) -> Floats:
        return (1 - UNFORESEEN) * (beliefs @ self.from_states) + UNFORESEEN / len(self.under)

    def choose(self, shares: Floats, deepest: int) -> Ints:
        """For each row of the nodes' probabilities: the best group, refined while that is sure."""
        chosen: Ints = np.where(self.depth == 0, shares, -1).argmax(axis=1)
        # Doubt between groups is not lessened by giving the group, which has no rate.
        needed = np.maximum(SURE * shares[np.arange(len(shares)), chosen], LIKELY)
        in_group = (self.under.T @ self.under > 0)[chosen]
        for depth in range(1, min(deepest, self.depth.max()) + 1):
            finer = np.where(in_group & (self.depth == depth), shares, -1)
            chosen = np.where(finer.max(axis=1) >= needed, finer.argmax(axis=1), chosen)
        return chosen


def grow(system: CodeSystem, used: Iterable[str] = ()) -> Tree:
    """The system's wall codes, and any other code that people have given to walls."""
    shares = dict(office_lists.state_shares(system))
    reached = {step for code in shares for step in system.lineage(code)}
    # Where nothing leads to any code, each that is in use starts as likely as the next.
    start = np.zeros(len(STATES)) if shares else np.ones(len(STATES))
    for code in sorted({system.listed(code) for code in used} - reached):
        above = next((step for step in reversed(system.lineage(code)) if step in shares), None)
        shares[code] = shares[above] / 2 if above and reached else start
    leaves = sorted(shares)
    lineages = [system.lineage(leaf) for leaf in leaves]
    depths = {code: depth for line in lineages for depth, code in enumerate(line)}
    column = {code: i for i, code in enumerate(sorted(depths))}
    under = np.zeros((len(leaves) + 1, len(column)))
    for row, line in enumerate(lineages):
        under[row, [column[code] for code in line]] = 1
    table = np.column_stack([*(shares[leaf] for leaf in leaves), np.zeros(len(STATES))])
    table[:, -1] = (1 - table.sum(axis=1)).clip(0)
    table /= table.sum(axis=1, keepdims=True)
    depth = np.array([depths[code] for code in column], dtype=np.intp)
    foreseen = np.array([*(leaf in reached for leaf in leaves), False], dtype=float)
    return Tree(system, leaves, list(column), under, depth, table, foreseen)
