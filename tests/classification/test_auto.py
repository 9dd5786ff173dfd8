import json

import pandas as pd
import pytest
import skops.io

from models.classification import auto, plain_skops, systems
from models.classification.classify import classify
from models.classification.decisions import Decision
from models.errors import BadInput
from tests.classification.buildings import house, named

BIM7AA, NL_SFB = systems.builtin("bim7aa"), systems.builtin("nl-sfb")


def project(*sizes):
    """An office that files precast walls under the main structure, and has a word of its own."""
    codes = {}
    for size in sizes:
        codes |= {f"Prefab beton {size}": "28", f"Buitenwand {size}": "21", f"QZ {size}": "22.13"}
    return named(*codes, authored_code=list(codes.values()))


PROJECTS = {"one": project(100, 150, 200), "two": project(120, 180, 250)}


@pytest.fixture(scope="module")
def classifier():
    return auto.fit(PROJECTS, NL_SFB)


def test_habits_carry_over_to_new_types(classifier):
    walls = named("Prefab beton 220", "QZ 75", "Tegelwerk")
    assert classify(walls, NL_SFB, classifier=classifier).code.str[:2].tolist() == [
        "28",
        "22",
        "42",
    ]
    assert (
        "types of this name are coded 28"
        in classify(walls, NL_SFB, classifier=classifier).reasons[0]
    )
    assert not classify(walls, NL_SFB).code.str.startswith("28").any()


def test_what_is_learned_in_one_system_helps_in_another(classifier):
    walls = named("QZ 75")
    assert classify(walls, BIM7AA).code[0] != "224"
    assert classify(walls, BIM7AA, classifier=classifier).code[0] == "224"


def test_scores_are_held_out_and_stand_beside_type_lookup(classifier):
    scores = json.loads(json.dumps(classifier.scores, allow_nan=False))
    assert scores["held_out"] == "projects"
    assert scores["accuracy"] > 0.9 > 0.4 > scores["type_lookup_accuracy"]


def test_codes_that_only_memory_could_give_score_badly():
    walls = named(*"abcdef", authored_code=list("PQRSTU"))
    classifier = auto.fit({"only": walls}, systems.for_training(walls))
    assert (classifier.scores["held_out"], classifier.scores["accuracy"]) == ("types", 0)
    again = classify(named(*"abcdef"), classifier.system, classifier=classifier)
    assert again.code.tolist() == list("PQRSTU")


def test_a_type_with_two_codes_is_told_apart_by_position():
    walls = house("T", "T")
    codes = ["B2010"] * 4 + ["B1010"] * 4
    system = systems.builtin("uniformat")
    classifier = auto.fit({"only": walls.assign(authored_code=codes * 2)}, system)
    assert classifier.scores["held_out"] is None
    assert classify(walls, system, classifier=classifier).code.tolist() == codes * 2


def test_only_peoples_codes_are_labels():
    with pytest.raises(BadInput, match="nothing to learn"):
        auto.fit({"uncoded": named("Exterior brick", authored_code=["B2010"])}, BIM7AA)
    walls = named("Exterior brick", "QZ", "Mock-up", authored_code=[None, "211", "212"])
    decided = [Decision("QZ", "correct", "224"), Decision("Mock-up", "exclude", reason="sample")]
    assert auto.fit({"p": walls}, BIM7AA, decisions={"p": decided}).codes == ["224"]


def test_retraining_refits_only_specialists_with_new_evidence():
    first = {"one": named("QZ 1", "QY 1", authored_code=["224", "213"])}
    previous = auto.fit(first, BIM7AA)
    assert set(auto.fit(first, BIM7AA, previous=previous).scores["specialists"].values()) == {
        "kept"
    }

    # This name settles all but the way of building, and the code settles only that.
    more = named("Interior load-bearing concrete wall", authored_code=["221"])
    retrained = auto.fit(first | {"two": more}, BIM7AA, previous=previous)
    assert retrained.scores["specialists"]["build"] == "refitted: new evidence"
    assert retrained.scores["specialists"]["place"] == "kept"
    assert retrained.lessons.specialists["place"] is previous.lessons.specialists["place"]


def test_retraining_refits_a_specialist_that_got_worse():
    walls = named("QZ", "QY", authored_code=["22", "21"])
    previous = auto.fit({"p": walls}, BIM7AA)
    misleading = walls.assign(is_external=pd.array([True, False]))
    verdicts = auto.fit({"p": misleading}, BIM7AA, previous=previous).scores["specialists"]
    assert verdicts["place"] == "refitted: got worse"


def test_it_is_stored_by_skops_and_does_not_depend_on_order(classifier):
    loaded = skops.io.loads(skops.io.dumps(classifier), trusted=auto.TRUSTED)
    backwards = auto.fit({name: PROJECTS[name][::-1] for name in ("two", "one")}, NL_SFB)
    walls = named("Prefab beton 220", "QZ 100", "Wand")
    for other in (loaded, backwards):
        pd.testing.assert_frame_equal(
            classify(walls, NL_SFB, classifier=other),
            classify(walls, NL_SFB, classifier=classifier),
        )


@pytest.mark.parametrize("source", ["training", "authored", "decisions"])
@pytest.mark.parametrize(
    ("system", "codes"),
    [
        (BIM7AA, {"Zorp": "211", "Blim": "224", "Quax": "221"}),
        (BIM7AA, {"Zorp": "211"}),
        (BIM7AA, {"A": "211", "B": "226"}),
        (BIM7AA, {"Gipsvæg": "223", "Ydervæg tegl": "221", "Betonelement indervæg": "214"}),
        (systems.from_list("own", [("WA", ""), ("WB", "")]), {"Zorp": "WA", "Blim": "WB"}),
    ],
)
def test_a_consistent_series_of_types_gives_the_full_code(system, codes, source):
    known = {f"{word} {number}": code for word, code in codes.items() for number in range(4)}
    new = [f"{word} 9" for word in codes]
    coded = named(*known, authored_code=list(known.values()))
    if source == "training":
        found = classify(named(*new), system, classifier=auto.fit({"one": coded}, system))
    elif source == "authored":
        found = classify(pd.concat([coded, named(*new)]), system)
    else:
        decisions = [Decision(name, "correct", code) for name, code in known.items()]
        found = classify(named(*known, *new), system, decisions=decisions)
    assert found.code.tail(len(new)).tolist() == list(codes.values())


def test_a_series_says_nothing_about_a_type_of_another_thickness():
    walls = named(
        *(f"Wall {number}" for number in range(7)),
        authored_code=["224"] * 6 + [None],
        width_m=[0.1] * 6 + [0.45],
        is_external=[False] * 6 + [True],
    )
    assert classify(walls, BIM7AA).code.iloc[-1].startswith("21")


def test_a_stored_classifier_is_read_without_skops(classifier):
    stored = skops.io.dumps(classifier)
    loaded = plain_skops.load(stored, auto.PARTS)
    walls = named("Prefab beton 300", "QZ 90", "Buitenwand 100")
    expected = classify(walls, NL_SFB, classifier=classifier)
    assert classify(walls, NL_SFB, classifier=loaded).equals(expected)
    assert loaded.scores == classifier.scores
    with pytest.raises(plain_skops.NotPlain):
        plain_skops.load(stored, auto.PARTS[:1])
