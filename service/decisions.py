"""Reviewers' decisions on wall types. Every step is kept, and none is overwritten."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from connector.speckle.people import Role
from models.classification.decisions import Decision
from models.errors import Conflict
from service.access import Member
from service.database import insert_unless_there
from service.reruns import rerun, watches_of
from service.runtime import Service
from service.tables import StoredDecision


def history(service: Service, member: Member, system: str) -> Sequence[StoredDecision]:
    """Every step in the project, each type's oldest first."""
    steps = select(StoredDecision).filter_by(project_id=member.project_id, system=system)
    with service.transaction() as session:
        return session.scalars(steps.order_by(StoredDecision.step)).all()


def last_steps(service: Service, member: Member, system: str) -> dict[str, StoredDecision]:
    return {step.type_name: step for step in history(service, member, system)}


def current_decisions(service: Service, member: Member, system: str) -> list[Decision]:
    steps = last_steps(service, member, system).values()
    return [Decision.from_json(step.decision) for step in steps if step.decision]


def record(
    service: Service, member: Member, system: str, decisions: Sequence[tuple[Decision, int]]
) -> None:
    """Each decision comes with the last step that its maker saw. All are stored, or none."""
    steps = [(one.type_name, seen, one.to_json()) for one, seen in decisions]
    _add_steps(service, member, system, steps)


def undo(service: Service, member: Member, system: str, types: Sequence[tuple[str, int]]) -> None:
    """Put each type back to what held before the last step that the caller saw."""
    trails: dict[str, list[dict[str, Any]]] = {name: [{}] for name, _ in types}
    for step in history(service, member, system):
        if trail := trails.get(step.type_name):
            # Going back to the decision before is an undo, so that undoing again goes further.
            if trail[-2:-1] == [step.decision]:
                trail.pop()
            else:
                trail.append(step.decision)
    for name, trail in trails.items():
        if len(trail) < 2:
            raise Conflict(f"There is no decision on '{name}' to undo.")
    _add_steps(service, member, system, [(name, seen, trails[name][-2]) for name, seen in types])


def _add_steps(
    service: Service, member: Member, system: str, steps: Sequence[tuple[str, int, dict[str, Any]]]
) -> None:
    member.require(Role.CONTRIBUTOR, "decide on a wall type")
    last = last_steps(service, member, system)
    with service.transaction() as session:
        # In one order for everyone, so that two bulk decisions cannot wait for each other.
        for name, seen, decision in sorted(steps, key=lambda step: step[0]):
            wall_type = {"project_id": member.project_id, "system": system, "type_name": name}
            is_current = seen == (last[name].step if name in last else 0)
            if not is_current or not insert_unless_there(
                session,
                StoredDecision,
                **wall_type,
                step=seen + 1,
                decision=decision,
                decided_by=member.person.name,
                decided_by_id=member.person.id,
            ):
                raise _someone_was_first(session, wall_type)
        for watch in watches_of(session, member.project_id):
            rerun(session, watch, service.settings.settle_s)


def _someone_was_first(session: Session, wall_type: dict[str, str]) -> Conflict:
    steps = select(StoredDecision).filter_by(**wall_type).order_by(StoredDecision.step.desc())
    name, step = wall_type["type_name"], session.scalar(steps.limit(1))
    if step is None:
        return Conflict(f"Nobody has decided on '{name}' yet, so its step is 0.")
    what = "undone"
    if step.decision:
        decision = Decision.from_json(step.decision)
        what = ", ".join(decision.codes) or "excluded"
    return Conflict(
        f"{step.decided_by} has decided on '{name}' meanwhile ({what}). Nothing was saved: "
        "look at it again, then decide."
    )
