import json

import pandas as pd
import pytest

from models.classification import flags, systems
from models.classification.classify import classify
from models.classification.decisions import Decision, Split, make_up
from models.classification.review import review_queue
from models.errors import BadInput
from models.walls import wall_table
from tests.classification.buildings import house, named

BIM7AA = systems.builtin("bim7aa")
BY_SIDE = Split("side", {"outside": "212", "inside": "222"})


def queue_of(walls, *decisions, money=None):
    codes = classify(walls, BIM7AA, decisions=decisions)
    return review_queue(walls, codes, money, decisions, BIM7AA).set_index("type_name")


def test_the_last_decision_wins_over_the_authored_code():
    decisions = [Decision("T", "accept", "221"), Decision("T", "correct", "222")]
    wall = classify(named("T", authored_code=["211"]), BIM7AA, decisions=decisions).iloc[0]
    assert (wall.code, wall.origin) == ("222", "reviewed")


def test_a_decision_improves_the_remaining_suggestions():
    walls = named("Interior concrete 200", "Interior concrete 180", "Exterior brick", "Tiles")
    assert classify(walls, BIM7AA).code[1] == "22"
    decision = Decision("Interior concrete 200", "correct", "221")
    assert classify(walls, BIM7AA, decisions=[decision]).code[1] == "221"


def test_exclusion_carries_its_reason():
    decision = Decision("Mock-up", "exclude", reason="Not built")
    result = classify(named("Mock-up", "T"), BIM7AA, decisions=[decision])
    assert result.excluded.fillna("").tolist() == ["Not built", ""]


def test_a_split_covers_walls_drawn_later():
    decision = Decision("T", "split", split=BY_SIDE, make_up=make_up(house("T", "T")))
    result = classify(house("T", "T", storeys=3), BIM7AA, decisions=[decision])
    assert result.code.tolist() == (["212"] * 4 + ["222"] * 4) * 3
    assert set(result.origin) == {"reviewed"}


@pytest.mark.parametrize(
    ("split", "column"),
    [
        (Split("side", {"outside": "211", "inside": "221"}), {"is_external": [True, False, None]}),
        (
            Split("load_bearing", {"bearing": "211", "nonbearing": "221"}),
            {"load_bearing": [True, False, None]},
        ),
        (Split("thickness", {"up to": "211", "over": "221"}, 0.2), {"width_m": [0.2, 0.3, None]}),
        (Split("storey", {"1": "211", "2": "221"}), {"storey": ["1", "2", "3"]}),
    ],
)
def test_a_wall_that_a_split_cannot_place_is_not_called_reviewed(split, column):
    walls, decision = named("T", "T", "T", **column), Decision("T", "split", split=split)
    result = classify(walls, BIM7AA, decisions=[decision])
    assert result.code[:2].tolist() == ["211", "221"]
    assert result.origin[2] != "reviewed"
    assert queue_of(walls, decision).state["T"] == "open"
    assert Decision.from_json(json.loads(json.dumps(decision.to_json()))) == decision


def test_a_decision_reopens_when_the_make_up_changes_and_only_then():
    walls = named("T", materials=["Brick"], width_m=[0.1])
    decision = Decision("T", "accept", "223", make_up=make_up(walls))
    more = named("T", "T", "T", materials=["Brick"] * 3, width_m=[0.1000001, 0.9, 0.9])
    assert queue_of(more, decision).state["T"] == "decided"
    row = queue_of(walls.assign(materials="Concrete"), decision).loc["T"]
    assert row.state == "reopened"
    assert row.origin != "reviewed"
    assert row.flag.startswith(flags.REOPENED)


def test_a_decision_in_another_system_reopens():
    assert queue_of(named("T"), Decision("T", "accept", "B2010")).state["T"] == "reopened"


@pytest.mark.parametrize(
    "make",
    [
        lambda: Decision("T", "accept"),
        lambda: Decision("T", "exclude", reason=" "),
        lambda: Decision("T", "split"),
        lambda: Decision("T", "approve", "211"),
        lambda: Decision("T", "correct", "B2010").check(BIM7AA),
        lambda: Split("colour", {"red": "211", "blue": "221"}),
        lambda: Split("side", {"outside": "211"}),
        lambda: Split("side", {"outside": "211", "above": "221"}),
        lambda: Split("thickness", {"up to": "211", "over": "221"}),
    ],
)
def test_incomplete_decisions_are_refused(make):
    with pytest.raises(BadInput):
        make()


def test_the_queue_is_ordered_by_what_is_at_risk():
    names = ["Indervæg porebeton", "Wall 1", "Wall 2", "Coded"]
    walls = named(*names, area_m2=[100, 50, 60, 900], authored_code=[None, None, None, "412"])
    by_area = queue_of(walls)
    assert by_area.index.tolist() == ["Wall 2", "Wall 1", "Indervæg porebeton", "Coded"]
    assert by_area.state.tolist() == ["open", "open", "open", "authored"]

    by_money = queue_of(walls, money=pd.Series([1e5, 9e4, None, 100]))
    assert by_money.index[:2].tolist() == ["Wall 1", "Wall 2"]
    assert set(by_money.risk_unit) == {"money"}
    assert pd.isna(by_money.money["Wall 2"])
    assert queue_of(walls, Decision("Wall 2", "accept", "224")).index[-1] == "Wall 2"


def test_the_queue_proposes_a_split():
    row = queue_of(house("Blockwork", "Blockwork")).loc["Blockwork"]
    assert row.codes == {"213": 8, "223": 8}
    assert Split(**row.split) == Split("side", {"outside": "213", "inside": "223"})


def test_the_queue_shows_what_was_applied_in_the_authoring_tool():
    decisions = [Decision(name, "correct", "224") for name in "abc"]
    queue = queue_of(named(*"abcd", authored_code=["224", "221", None, None]), *decisions)
    assert queue.applied.sort_index().tolist() == [True, False, False, pd.NA]


def test_no_walls():
    assert queue_of(wall_table([])).empty
