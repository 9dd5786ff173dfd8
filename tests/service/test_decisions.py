import pytest

from connector.speckle.people import Person, Role
from models.classification.decisions import Decision
from models.errors import Conflict
from service import decisions
from service.access import Member

FIRST, SECOND = (Member("p", Person(name, name), Role.CONTRIBUTOR) for name in ("First", "Second"))


def decide(service, member, **codes_and_steps):
    made = [(Decision(name, "correct", c), seen) for name, (c, seen) in codes_and_steps.items()]
    decisions.record(service, member, "bim7aa", made)


def holding(service):
    return {d.type_name: d.code for d in decisions.current_decisions(service, FIRST, "bim7aa")}


def test_the_second_to_decide_is_told_and_none_of_their_bulk_is_saved(service):
    decide(service, FIRST, brick=("213", 0))
    with pytest.raises(Conflict, match=r"First has decided on 'brick' meanwhile \(213\)"):
        decide(service, SECOND, aerated=("223", 0), brick=("223", 0))
    assert holding(service) == {"brick": "213"}


def test_undoing_goes_back_one_decision_at_a_time(service):
    decide(service, FIRST, brick=("213", 0))
    decide(service, SECOND, brick=("223", 1))
    decisions.undo(service, FIRST, "bim7aa", [("brick", 2)])
    assert holding(service) == {"brick": "213"}
    decisions.undo(service, FIRST, "bim7aa", [("brick", 3)])
    assert holding(service) == {}
    with pytest.raises(Conflict, match="no decision"):
        decisions.undo(service, FIRST, "bim7aa", [("brick", 4)])
    assert len(decisions.history(service, FIRST, "bim7aa")) == 4
