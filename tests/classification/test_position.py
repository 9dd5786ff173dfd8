import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from models.classification import position
from models.classification.position import ENCLOSED, OPEN, UNKNOWN
from models.walls import wall_table
from tests.classification.buildings import house, moved, named, segment, storey


@settings(max_examples=20, deadline=None)
@given(st.floats(0, 360), st.floats(-7e6, 7e6), st.floats(-7e6, 7e6))
def test_the_envelope_is_found_at_any_angle_and_place(degrees, x, y):
    walls = moved(house(), degrees, x, y)
    exposure = position.locate(walls).exposure
    assert exposure.tolist() == [OPEN if name == "A" else ENCLOSED for name in walls.type_name]


def test_towers_and_far_apart_buildings():
    walls = wall_table(pd.concat([house(storeys=30), moved(house(), 30, 5000, -230)]))
    exposure = position.locate(walls).exposure
    assert ((exposure == OPEN) == (walls.type_name == "A")).all()


def test_a_finish_belongs_to_the_side_that_it_faces():
    inner = segment("tile", (1, 0.105), (3, 0.105), width=0.01)
    outer = segment("tile", (1, -0.105), (3, -0.105), width=0.01)
    places = position.locate(wall_table([inner, outer, *storey()]))
    assert places.exposure[:2].tolist() == [ENCLOSED, OPEN]
    assert places.lines_another.tolist() == [True, True] + [False] * 8


def test_walls_overhead_make_up_for_missing_glazing():
    behind_glass = segment("B", (5, 3), (7, 3))
    walls = wall_table([behind_glass, *storey()[2:], *storey(base=3.3)])
    assert position.locate(walls).exposure[0] != OPEN


def test_a_few_scattered_walls_show_no_envelope():
    walls = wall_table([segment("A", (60 * n, 0), (60 * n + 5, 0)) for n in range(6)])
    assert set(position.locate(walls).exposure) == {UNKNOWN}


def test_below_ground_by_height_or_by_storey():
    surveyed = storey(base=37, storey="Kælder") + storey(base=40, storey="Stueetage")
    below = position.locate(wall_table(surveyed)).below_ground
    assert below.tolist() == [True] * 8 + [False] * 8
    names_only = named("a", "b", "c", storey=["-1 parking", "Level 2", None])
    assert position.locate(names_only).below_ground.tolist() == [True, False, pd.NA]


def test_unusable_positions_are_unknown():
    walls = house()
    walls.loc[:2, "x_m"] = [np.nan, np.inf, 1e300]
    assert position.locate(walls).exposure[:3].tolist() == [UNKNOWN] * 3
