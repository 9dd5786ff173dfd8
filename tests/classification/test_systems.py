import json

import pytest

from models.classification import office_lists, systems
from models.classification.classify import classify
from models.errors import BadInput, TooLarge
from tests.classification.buildings import named


@pytest.mark.parametrize("name", systems.NAMES)
def test_rules_give_listed_codes_and_survive_json(name):
    system = systems.builtin(name)
    assert set(office_lists.state_shares(system)) <= set(system.codes)
    assert all(system.read(code) == code for code in system.codes)
    again = systems.CodeSystem.from_json(json.loads(json.dumps(system.to_json(), sort_keys=True)))
    assert list(again.rules) == list(system.rules)
    assert again == system


@pytest.mark.parametrize(
    ("name", "cell", "code"),
    [
        ("nl-sfb", "21.20", "21.20"),
        ("nl-sfb", "52.11", "52.11"),
        ("nl-sfb", " (22.13) ", "22.13"),
        ("nl-sfb", "21,20", "21.20"),
        ("nl-sfb", "2112", "21.12"),
        ("nl-sfb", "21.12 spouwwanden", "21.12"),
        ("nl-sfb", "211", None),
        ("nl-sfb", "09 21 16", None),
        ("bim7aa", "224005", "224005"),
        ("bim7aa", "573", "573"),
        ("bim7aa", "21.20", None),
        ("uniformat", "b2010", "B2010"),
        ("uniformat", "D2010100", "D2010100"),
        ("uniformat", "23-25 30 24 14", None),
        ("uniformat", "C02.01", None),
        ("din-276", "KG 331", "331"),
        ("ebkp-h", "C 2.1", "C 2.1"),
        ("ebkp-h", "B2010", None),
    ],
)
def test_reads_its_own_codes_and_no_others(name, cell, code):
    assert systems.builtin(name).read(cell) == code


def test_codes_nest_and_borrow_titles():
    assert systems.builtin("nl-sfb").lineage("21.22") == ["21", "21.20", "21.22"]
    assert systems.builtin("din-276").parent("331") == "330"
    assert systems.builtin("nl-sfb").label("21.20") == "21.20 Exterior walls, load-bearing"
    assert systems.builtin("uniformat").label("B2010120") == "B2010120 Exterior walls"
    assert systems.builtin("uniformat").label("D2010") == "D2010"


@pytest.mark.parametrize(
    ("codes", "name"),
    [
        (["211", "224"], "bim7aa"),
        (["331", "342"], "din-276"),
        (["21", "22"], "nl-sfb"),
        (["21.20", "42.10"], "nl-sfb"),
        (["B2010", "C1010145"], "uniformat"),
        (["C02.01", "G01.01"], "ebkp-h"),
        (["FUN.EST.020", None], "bim7aa"),
    ],
)
def test_the_system_is_told_from_the_authored_codes(codes, name):
    assert systems.fitting(named("a", "b", authored_code=codes)).name == name


def test_the_system_is_told_from_type_names_but_not_from_marks():
    assert systems.fitting(named("21_WA_spouw", "Basic Wall:22_WA_gips")).name == "nl-sfb"
    assert systems.fitting(named("E01 Exterior", "C30 Concrete", "G1 Gypsum")).name == "bim7aa"


@pytest.mark.parametrize(
    "walls",
    [
        named("215 mm brick", "22 mm plywood", "200 Beton", "120_Gips"),
        named("215 Block", "140 Block", "100 Block"),
        named("225 Concrete", width_m=[0.225]),
    ],
)
def test_a_thickness_that_starts_a_name_is_not_a_code(walls):
    assert systems.leading_codes(walls, systems.builtin("bim7aa")) == {}


def test_unknown_codes_become_a_list_of_their_own_for_training():
    system = systems.for_training(named("a", "b", authored_code=["FUN.EST.1", "FUN.ARQ.2"]))
    assert list(system.codes) == ["FUN.ARQ.2", "FUN.EST.1"]


def test_counting_is_not_nesting():
    counted = systems.from_list("office", [(f"W{n}", "Wall") for n in range(1, 13)])
    nested = systems.from_list("office", [("W1", "Walls"), ("W1.1", "Brick"), ("W12", "Block")])
    assert counted.parent("W12") is None
    assert nested.parent("W12") == nested.parent("W1.1") == "W1"


def test_refusals_name_the_cause():
    with pytest.raises(BadInput, match="nl-sfb"):
        systems.builtin("sfb")
    with pytest.raises(BadInput, match="no codes"):
        systems.from_list("empty", [(" ", "Walls")])
    with pytest.raises(TooLarge):
        systems.from_list("huge", [(str(n), "") for n in range(systems.MAX_CODES + 1)])


def codes_in(rows, *names):
    return classify(named(*names), systems.from_list("office", rows)).code.tolist()


def test_an_office_list_is_mapped_from_its_titles():
    rows = [
        ("W1", "External wall, brick"),
        ("W2", "Curtain wall"),
        ("W3", "Plasterboard partition 100 mm"),
        ("W4", "Plasterboard partition 150 mm"),
        ("W5", "Wall tiling"),
        ("W6", "Interior doors"),
    ]
    names = ["Ydervæg tegl", "Storefront", "Gipsvæg 100 mm", "Gipsvæg 150 mm", "Fliser 10 mm"]
    assert codes_in(rows, *names) == ["W1", "W2", "W3", "W4", "W5"]


def test_titles_refine_a_list_that_follows_a_standard():
    rows = [
        ("B2010", "Exterior Walls"),
        ("C1010", "Partitions"),
        ("C1010120", "Partitions of blockwork"),
        ("C1010145", "Partitions of drywall on metal studs"),
        ("D2010", "Plumbing Fixtures"),
    ]
    names = ["Exterior brick", "Interior CMU", "Interior drywall, metal stud"]
    assert codes_in(rows, *names) == ["B2010", "C1010120", "C1010145"]


def test_titles_win_over_numbers_that_only_look_standard():
    rows = [("211", "Gipsvægge"), ("221", "Ydervægge i tegl")]
    assert codes_in(rows, "Indervæg gips", "Ydervæg mursten") == ["211", "221"]


def test_a_list_without_titles_gives_no_codes_untrained():
    result = classify(named("Exterior brick"), systems.from_list("x", [("P", ""), ("Q", "")]))
    assert result.code.isna().all()
