"""The codes that people have given: in review, in the model, or at the start of a type name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from models.classification import systems
from models.classification.decisions import Decision, decided_codes, standing
from models.classification.systems import CodeSystem
from models.classification.texts import lookup


@dataclass(frozen=True)
class Labels:
    """Each series has one entry per wall, missing where the wall has no such code."""

    reviewed: pd.Series
    authored: pd.Series
    in_name: pd.Series
    coarse: pd.Series  # in the name, and open to refinement
    foreign: pd.Series
    holding: Mapping[str, Decision]
    reopened: Mapping[str, Decision]

    @cached_property
    def settled(self) -> pd.Series:
        return self.reviewed.fillna(self.authored).fillna(self.in_name)

    def to_learn(self, walls: pd.DataFrame) -> pd.Series:
        """Excluded types teach nothing: they are often not walls at all."""
        excluded = [name for name, d in self.holding.items() if d.action == "exclude"]
        return self.settled.fillna(self.coarse).mask(walls.type_name.isin(excluded))


def collect(
    walls: pd.DataFrame, places: pd.DataFrame, system: CodeSystem, decisions: Iterable[Decision]
) -> Labels:
    written = walls.authored_code.str.strip().replace("", None)
    authored = lookup(written, {text: system.read(text) for text in written.dropna().unique()})
    leading = systems.leading_codes(walls, system)
    groups = {system.parent(code) for code in system.codes} if leading else set()
    coarse = {n: c for n, c in leading.items() if c in groups and not system.parent(c)}
    holding, reopened = standing(walls, decisions)
    # A decision from before the watch changed its system cannot be priced in the new one.
    usable = {name: d for name, d in holding.items() if all(map(system.owns, d.codes))}
    return Labels(
        reviewed=decided_codes(walls, usable, places),
        authored=authored,
        in_name=lookup(walls.type_name, {n: c for n, c in leading.items() if n not in coarse}),
        coarse=lookup(walls.type_name, coarse),
        foreign=written.where(authored.isna()),
        holding=usable,
        reopened=reopened | {name: d for name, d in holding.items() if name not in usable},
    )
