"""The review of an estimate's wall types. A decision shows here at once, before any new job."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from models.classification import position
from models.classification.classify import COLUMNS
from models.classification.decisions import Action, Decision, Split
from models.classification.review import review_queue
from models.classification.systems import CodeSystem
from models.costing.listing import records
from models.errors import BadInput, NotFound
from service import decisions
from service.access import Member, operator
from service.choices import Configuration, count_decisions
from service.coding import code_system, code_walls
from service.estimates import get_estimate, load_estimate
from service.runtime import Service
from service.tables import StoredDecision

Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class SeenType(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type_name: Text = Field(examples=["Ydervæg tegl 408"])
    step: int = Field(
        default=0,
        ge=0,
        le=10**9,
        description="As the queue gave it. If someone has decided since, the call is refused.",
    )


class SplitRule(BaseModel):
    by: Text = Field(description="side, load_bearing, ground, thickness, height or storey")
    codes: dict[Text, Text] = Field(examples=[{"outside": "213", "inside": "223"}], max_length=500)
    limit_m: float | None = None


class Verdict(SeenType):
    action: Action
    code: Text | None = Field(default=None, description="For accept and correct.", examples=["213"])
    split: SplitRule | None = None
    reason: Text = Field(default="", description="Required to exclude a type.")


@dataclass(frozen=True, eq=False)
class Review:
    """Shared between callers, who must not change it."""

    system: CodeSystem
    walls: pd.DataFrame  # the estimate's
    codes: pd.DataFrame  # with every decision made so far
    rows: list[dict[str, Any]]  # the queue, with each type's last step
    is_ahead: bool  # of the estimate, whose money does not reflect the newest decisions


def open_review(service: Service, member: Member, estimate_id: str) -> Review:
    issued = get_estimate(service, member, estimate_id)
    return _review(
        service, member.project_id, issued.id, count_decisions(service, member.project_id)
    )


def decide(service: Service, member: Member, estimate_id: str, verdicts: Sequence[Verdict]) -> None:
    review = open_review(service, member, estimate_id)
    rows = _rows_of(review, verdicts)
    made = [(_decision(one, rows[one.type_name], review.system), one.step) for one in verdicts]
    decisions.record(service, member, review.system.name, made)


def undo(service: Service, member: Member, estimate_id: str, types: Sequence[SeenType]) -> None:
    review = open_review(service, member, estimate_id)
    _rows_of(review, types)
    decisions.undo(
        service, member, review.system.name, [(one.type_name, one.step) for one in types]
    )


@lru_cache(maxsize=4)
def _review(service: Service, project_id: str, estimate_id: str, decision_count: int) -> Review:
    member = operator(project_id)
    configuration = Configuration(**get_estimate(service, member, estimate_id).configuration)
    walls = load_estimate(service, estimate_id).walls
    system = code_system(service, configuration, walls)
    # Read before the codes, so that nobody is given a step newer than the codes that they see.
    steps = decisions.last_steps(service, member, system.name)
    codes, locate = walls[list(COLUMNS)], partial(_places, service, estimate_id)
    if decision_count != configuration.decisions:
        codes = code_walls(service, member, configuration, walls, system, locate())
    holding = [Decision.from_json(step.decision) for step in steps.values() if step.decision]
    queue = records(review_queue(walls, codes, walls.cost, holding, system, locate))
    rows = [row | _who_and_when(steps.get(row["type_name"])) for row in queue]
    priced_by = ["code", "origin", "excluded"]
    return Review(system, walls, codes, rows, not codes[priced_by].equals(walls[priced_by]))


@lru_cache(maxsize=4)
def _places(service: Service, estimate_id: str) -> pd.DataFrame:
    """Half the work of classifying, and the same after every decision."""
    return position.locate(load_estimate(service, estimate_id).walls)


def _who_and_when(step: StoredDecision | None) -> dict[str, Any]:
    held = step if step and step.decision else None
    return {
        "step": step.step if step else 0,
        "decision": held and held.decision,
        "decided_by": held and held.decided_by,
        "decided_at": held and held.decided_at,
    }


def _rows_of(review: Review, types: Sequence[SeenType]) -> dict[str, dict[str, Any]]:
    rows = {row["type_name"]: row for row in review.rows}
    if not types:
        raise BadInput("Choose at least one wall type.")
    if len({one.type_name for one in types}) < len(types):
        raise BadInput("A wall type is named twice.")
    for one in types:
        if one.type_name not in rows:
            raise NotFound(f"This version has no wall type '{one.type_name}'.")
    return rows


def _decision(verdict: Verdict, row: dict[str, Any], system: CodeSystem) -> Decision:
    def as_listed(code: str) -> str:
        return system.listed(system.read(code) or code.strip())

    split = None
    if rule := verdict.split:
        codes = {part: as_listed(code) for part, code in rule.codes.items()}
        split = Split(rule.by, codes, rule.limit_m)
    code = verdict.code or (row["code"] if verdict.action == "accept" else None)
    takes_code = code and verdict.action in ("accept", "correct")
    decision = Decision(
        type_name=verdict.type_name,
        action=verdict.action,
        code=as_listed(code) if code and takes_code else None,
        split=split,
        reason=verdict.reason.strip(),
        make_up=row["make_up"],
    )
    decision.check(system)
    return decision
