"""The review queue: one row per wall type, with the most at risk first."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from models.classification import flags, position, systems
from models.classification.decisions import (
    Decision,
    Split,
    decided_codes,
    make_ups,
    parts,
    standing,
)
from models.classification.systems import CodeSystem
from models.classification.texts import lookup

COLUMNS = [
    "type_name",
    "state",  # open, reopened, authored or decided
    "walls",
    "area_m2",
    "money",  # of the priced walls
    "at_risk",
    "risk_unit",  # money, m2 or walls: the same in every row
    "code",  # that of most of the type's walls, as are the next five
    "label",
    "origin",
    "confidence",
    "reasons",
    "runner_up",
    "codes",  # code -> walls
    "flag",
    "split",  # a proposed Split as JSON, where the walls deserve different codes
    "action",  # of the decision, also a reopened one
    "applied",  # whether the authoring tool now has the decided codes; missing if there are none
    "make_up",  # to store with a decision
]
FLAGGED_RISK = 0.5  # the chance that a questioned code is wrong


def review_queue(
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    money: pd.Series | None = None,
    decisions: Iterable[Decision] = (),
    system: CodeSystem | None = None,
    locate: Callable[[], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """`codes` is the result of `classify`, and `money` each wall's cost, missing if unpriced.

    `locate` stands for `position.locate(walls)`, if the caller keeps its result.
    """
    if walls.empty:
        return pd.DataFrame(columns=COLUMNS)
    walls, codes = walls.reset_index(drop=True), codes.reset_index(drop=True)
    cost = pd.Series(np.nan if money is None else money.to_numpy(), walls.index, dtype=float)
    holding, reopened = standing(walls, decisions)
    # A decision in another code system is reopened too, which only the flag shows.
    for name in walls.type_name[codes.flag.str.startswith(flags.REOPENED)].unique():
        if name in holding:
            reopened[name] = holding.pop(name)
    stake, unit = _stakes(walls, cost)
    of_type = walls.type_name

    queue = _suggestions(of_type, codes)
    amounts = pd.DataFrame({"area_m2": walls.area_m2, "money": cost})
    queue[["area_m2", "money"]] = amounts.groupby(of_type).sum(min_count=1)
    queue["at_risk"] = (stake * _doubt(walls, codes, holding)).groupby(of_type).sum()
    queue["risk_unit"] = unit
    queue["make_up"] = _commonest(of_type, make_ups(walls))
    queue["action"] = queue.index.map({n: d.action for n, d in (reopened | holding).items()})
    queue["state"] = _states(queue, codes, of_type, holding, reopened)
    queue["applied"] = _applied(walls, codes, holding, system or systems.fitting(walls))
    queue["split"] = _proposed_splits(walls, codes, queue, locate)

    queue = queue.rename_axis("type_name").reset_index()
    queue["done"] = queue.state == "decided"
    order = {"done": True, "at_risk": False, "walls": False, "type_name": True}
    queue = queue.round({"at_risk": 2}).sort_values(list(order), ascending=list(order.values()))
    return queue[COLUMNS].reset_index(drop=True)


def _stakes(walls: pd.DataFrame, cost: pd.Series) -> tuple[pd.Series, str]:
    """For ordering only, a wall with no price or no area counts like an average one."""
    area = walls.area_m2.fillna(walls.area_m2.median())
    if cost.notna().any():
        priced_area = area[cost.notna()].sum()
        like_others = area * cost.sum() / priced_area if priced_area > 0 else cost.mean()
        return cost.fillna(like_others).abs(), "money"
    if area.notna().any():
        return area, "m2"
    return pd.Series(1.0, walls.index), "walls"


def _doubt(walls: pd.DataFrame, codes: pd.DataFrame, holding: dict[str, Decision]) -> pd.Series:
    """The chance that each wall's code is wrong."""
    doubt = (1 - codes.confidence).fillna(codes.code.isna().astype(float))
    flag = codes.flag.fillna("")
    questioned = flag.str.contains(f"{flags.DOUBTFUL}|{flags.REOPENED}|{flags.NEEDS_SPLIT}")
    doubt = doubt.mask(questioned, doubt.clip(lower=FLAGGED_RISK))
    whole = [name for name, decision in holding.items() if not decision.split]
    return doubt.mask(walls.type_name.isin(whole) | walls.out_of_scope.notna(), 0.0)


def _commonest(of_type: pd.Series, values: pd.Series) -> pd.Series:
    """For each type; of equally common values the first in order."""
    counts = values.groupby([of_type, values]).size().sort_values(ascending=False, kind="stable")
    return pd.Series(dict(reversed(counts.index.tolist())), dtype="str")


def _suggestions(of_type: pd.Series, codes: pd.DataFrame) -> pd.DataFrame:
    queue = pd.DataFrame({"walls": of_type.groupby(of_type).size()})
    queue["code"] = _commonest(of_type, codes.code)
    suggested = of_type.map(queue.code)
    typical = (codes.code == suggested) | suggested.isna()
    for column in ("label", "origin", "reasons", "runner_up"):
        queue[column] = _commonest(of_type[typical], codes[column][typical])
    queue["confidence"] = codes.confidence[typical].groupby(of_type[typical]).mean().round(2)
    queue["flag"] = _commonest(of_type, codes.flag)
    counted: dict[str, dict[str, int]] = {name: {} for name in queue.index}
    for (name, code), count in codes.groupby([of_type, codes.code]).size().items():
        counted[name][code] = int(count)
    queue["codes"] = list(counted.values())
    return queue


def _states(
    queue: pd.DataFrame,
    codes: pd.DataFrame,
    of_type: pd.Series,
    holding: dict[str, Decision],
    reopened: dict[str, Decision],
) -> np.ndarray:
    settled = codes.origin.isin(["authored", "reviewed"]).groupby(of_type).all()
    # A split leaves its type open while there are walls that the rule cannot place.
    decided = [name for name, d in holding.items() if not d.split or settled[name]]
    return np.select(
        [queue.index.isin(decided), queue.index.isin(list(reopened)), settled & queue.flag.isna()],
        ["decided", "reopened", "authored"],
        "open",
    )


def _applied(
    walls: pd.DataFrame, codes: pd.DataFrame, holding: dict[str, Decision], system: CodeSystem
) -> pd.Series:
    is_split = walls.type_name.isin([name for name, d in holding.items() if d.split])
    whole = decided_codes(walls, {name: d for name, d in holding.items() if not d.split})
    wanted = whole.fillna(codes.code.where(is_split & (codes.origin == "reviewed")))
    if wanted.isna().all():
        return pd.Series(dtype="boolean")
    written = walls.authored_code.fillna(
        lookup(walls.type_name, systems.leading_codes(walls, system))
    )
    read = {text: system.read(text) or text.strip() for text in written.dropna().unique()}
    matches = (lookup(written, read) == wanted)[wanted.notna()]
    return matches.groupby(walls.type_name).all().astype("boolean")


def _proposed_splits(
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    queue: pd.DataFrame,
    locate: Callable[[], pd.DataFrame] | None,
) -> list[Any]:
    mixed = queue.index[queue.flag.fillna("").str.contains(flags.NEEDS_SPLIT)]
    proposed = {}
    if len(mixed):
        places = locate().reset_index(drop=True) if locate else position.locate(walls)
        rows_of = walls.groupby("type_name").indices
        for name in mixed:
            rows = rows_of[name]
            split = best_split(walls.iloc[rows], places.iloc[rows], codes.code.iloc[rows])
            proposed[name] = {"by": split.by, "codes": dict(split.codes)} if split else None
    return [proposed.get(name) for name in queue.index]


def best_split(walls: pd.DataFrame, places: pd.DataFrame, codes: pd.Series) -> Split | None:
    """The rule that comes nearest to the codes that the walls of one type have."""
    best, most = None, codes.value_counts().max()
    for by in ("side", "ground", "load_bearing"):
        part = parts(walls, places, by).astype("str")
        chosen = _commonest(part, codes)
        if (right := (part.map(chosen) == codes).sum()) > most and chosen.nunique() > 1:
            best, most = Split(by, chosen.to_dict()), right
    return best
