"""What a reviewer should look at: doubtful or foreign codes, and types that need a split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from models.classification import systems
from models.classification.answers import Floats, Ints
from models.classification.labels import Labels
from models.classification.systems import CodeSystem
from models.classification.tree import Tree

DOUBTFUL = "Doubtful code"
FOREIGN = "Code of another system"
NEEDS_SPLIT = "Needs a split"
REOPENED = "Reopened"

UNLIKELY, CONVINCING = 0.04, 0.8
SPLIT_SHARE, SPLIT_CONFIDENCE = 0.1, 0.7


def doubtful(authored: pd.Series, case_of: Ints, leaves: Floats, tree: Tree) -> pd.Series:
    """Authored codes that the clues speak against. `leaves` must not have learned from them."""
    pairs = pd.MultiIndex.from_arrays([case_of, authored.fillna("")])
    which, distinct = pairs.factorize()
    said = [_doubt(code, leaves[case], tree) if code else None for case, code in distinct]
    return pd.Series(np.array(said, dtype=object)[which], authored.index, dtype="str")


def _doubt(code: str, leaves: Floats, tree: Tree) -> str | None:
    if not tree.nodes:
        return None
    shares = leaves @ tree.under
    line = tree.system.lineage(code)
    # Only the two top levels: below them offices draw the lines differently.
    for depth, step in enumerate(line[:2]):
        rivals = np.where(tree.depth == depth, shares, 0)
        if leaves @ tree.covers(step) < UNLIKELY / (1 + depth) and rivals.max() >= CONVINCING:
            likelier = tree.system.label(tree.nodes[rivals.argmax()])
            return f"{DOUBTFUL}: it is coded {code}, but looks like {likelier}."
    return None


def foreign(labels: Labels, system: CodeSystem) -> pd.Series:
    said = {}
    for code in labels.foreign.dropna().unique():
        other = systems.numbered_like([code])
        hint = f" It looks like {other.title}." if other and other.title != system.title else ""
        said[code] = f"{FOREIGN}: '{code}' is not in {system.title}.{hint}"
    return labels.foreign.map(said).astype("str")


def needs_split(type_names: pd.Series, codes: pd.DataFrame, system: CodeSystem) -> pd.Series:
    """Types whose walls are fairly sure to belong in different groups."""
    sure = codes.code[(codes.confidence >= SPLIT_CONFIDENCE) & (type_names != "")]
    counts = sure.groupby([type_names[sure.index], sure]).size()
    of_type: dict[str, dict[str, int]] = {}
    for (name, code), count in counts.items():
        groups = of_type.setdefault(name, {})
        group = system.lineage(code)[0]
        groups[group] = groups.get(group, 0) + count
    said = {}
    for name, groups in of_type.items():
        sizeable = [g for g, count in groups.items() if count >= SPLIT_SHARE * sum(groups.values())]
        if len(sizeable) > 1:
            kinds = " and ".join(map(system.label, sorted(sizeable)))
            said[name] = f"{NEEDS_SPLIT}: this type has walls in {kinds}."
    return type_names.map(said).astype("str")


def reopened(type_names: pd.Series, labels: Labels) -> pd.Series:
    said = {
        name: f"{REOPENED}: the type's make-up has changed since it was decided"
        + (f" as {' and '.join(decision.codes)}." if decision.codes else " to exclude it.")
        for name, decision in labels.reopened.items()
    }
    return type_names.map(said).astype("str")


def joined(flags: Sequence[pd.Series]) -> pd.Series:
    together = flags[0]
    for flag in flags[1:]:
        if flag.notna().any():
            together = (together + " " + flag).fillna(together).fillna(flag)
    return together
