"""What a reviewer should look at: doubtful or foreign codes, and types that need a split."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from models.classification import specialists, systems
from models.classification.answers import ANSWERS, Floats, Ints
from models.classification.evidence import Case
from models.classification.labels import Labels
from models.classification.systems import CodeSystem
from models.classification.texts import lookup, spread
from models.classification.tree import Tree

DOUBTFUL = "Doubtful code"
FOREIGN = "Code of another system"
NEEDS_SPLIT = "Needs a split"
REOPENED = "Reopened"

UNLIKELY, CONVINCING = 0.04, 0.8
SPLIT_SHARE, SPLIT_CONFIDENCE = 0.1, 0.5
SAYS_INSIDE = 2.0  # the weight from which a word settles the side


def likelier(authored: pd.Series, case_of: Ints, leaves: Floats, tree: Tree) -> pd.Series:
    """Where the clues speak against an authored code, the code that they speak for.

    `leaves` must not have learned from these codes.
    """
    which, codes = authored.fillna("").array.factorize()
    pairs, pair_of = np.unique(case_of * len(codes) + which, return_inverse=True)
    cases, columns = np.divmod(pairs, len(codes))
    found = zip(cases.tolist(), codes.take(columns).tolist(), strict=True)
    rivals = [_rival(code, leaves[case], tree) if code else None for case, code in found]
    return spread(rivals, pair_of, authored.index)


def _rival(code: str, leaves: Floats, tree: Tree) -> str | None:
    shares, line = leaves @ tree.under, tree.system.lineage(code)
    # Only the two top levels: below them offices draw the lines differently.
    for depth, step in enumerate(line[:2]):
        best = shares[tree.depth == depth].max(initial=0)
        if leaves @ tree.covers(step) < UNLIKELY / (1 + depth) and best >= CONVINCING:
            return tree.nodes[int(tree.choose(shares[None], len(line) - 1)[0])]
    return None


def doubtful(rivals: pd.Series, system: CodeSystem) -> pd.Series:
    codes = rivals.dropna().unique()
    return lookup(rivals, {c: f"{DOUBTFUL}: the wall looks like {system.label(c)}." for c in codes})


def foreign(labels: Labels, system: CodeSystem) -> pd.Series:
    said = {}
    for code in labels.foreign.dropna().unique():
        other = systems.numbered_like([code])
        hint = f" It looks like {other.title}." if other and other.title != system.title else ""
        said[code] = f"{FOREIGN}: '{code}' is not in {system.title}.{hint}"
    return lookup(labels.foreign, said)


def is_stray(case: Case) -> bool:
    """It stands in the open, and only the flag says inside: Revit sets that for a whole type."""
    if "flagged_internal" not in case.clues or {"open", "free_standing"}.isdisjoint(case.clues):
        return False
    return bool(specialists.weigh([list(case.quotes)])[0, ANSWERS.index("inside")] < SAYS_INSIDE)


def needs_split(type_names: pd.Series, codes: pd.DataFrame, system: CodeSystem) -> pd.Series:
    """Types whose walls belong in different groups, or stand both inside and outside."""
    is_open = (codes.origin == "predicted") & (type_names != "")
    strays = codes.is_stray[is_open].groupby(type_names).agg(["sum", "mean"])
    mixed = strays.index[(strays["sum"] > 1) & strays["mean"].between(SPLIT_SHARE, 1 - SPLIT_SHARE)]
    warning = f"{NEEDS_SPLIT}: this type is marked as internal, but some of its walls are outside."
    said = dict.fromkeys(mixed, warning)

    sure = is_open & (codes.group_confidence >= SPLIT_CONFIDENCE)
    counts = Counter(zip(type_names[sure].tolist(), codes.code[sure].tolist(), strict=True))
    of_type: dict[str, dict[str, int]] = {}
    for (name, code), count in counts.items():
        groups = of_type.setdefault(name, {})
        group = system.lineage(code)[0]
        groups[group] = groups.get(group, 0) + count
    for name, groups in of_type.items():
        sizeable = [g for g, count in groups.items() if count >= SPLIT_SHARE * sum(groups.values())]
        if len(sizeable) > 1:
            kinds = " and ".join(map(system.label, sorted(sizeable)))
            said[name] = f"{NEEDS_SPLIT}: this type has walls in {kinds}."
    return lookup(type_names, said)


def reopened(type_names: pd.Series, labels: Labels, system: CodeSystem) -> pd.Series:
    said = {}
    for name, decision in labels.reopened.items():
        was = f"decided as {' and '.join(decision.codes)}" if decision.codes else "excluded"
        is_ours = all(map(system.owns, decision.codes))
        why = "its make-up has changed since" if is_ours else f"that is not in {system.title}"
        said[name] = f"{REOPENED}: the type was {was}, but {why}."
    return lookup(type_names, said)


def joined(flags: Sequence[pd.Series]) -> pd.Series:
    together = flags[0]
    for flag in flags[1:]:
        if flag.notna().any():
            together = (together + " " + flag).fillna(together).fillna(flag)
    return together
