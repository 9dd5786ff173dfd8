import tomllib

import pytest

from models.classification import specialists, systems, vocabulary
from models.classification.classify import classify
from models.errors import BadInput
from tests.classification.buildings import named
from tests.classification.names import NAMES, labelled

GRAMMAR = {"not", "with", "without", "ignore", "ground_floor"}


def concepts(text, **more):
    return {term.concept for term in vocabulary.load(**more).read(text)}


def test_every_concept_means_something_to_a_specialist():
    for path in vocabulary.FOLDER.glob("*.toml"):
        used = set(tomllib.loads(path.read_text("utf-8")))
        assert used <= set(specialists.knowledge().says) | GRAMMAR, path.name


@pytest.mark.parametrize(("system", "language"), NAMES)
def test_common_names_get_their_codes_with_no_training(system, language):
    wanted = labelled(NAMES[system, language])
    found = classify(named(*wanted), systems.builtin(system)).code.fillna("")
    pairs = zip(wanted.items(), found, strict=True)
    assert {name: code for (name, codes), code in pairs if not code.startswith(codes)} == {}


@pytest.mark.parametrize("name", ["Außenwände", "AUSSENWAENDE", "Aussenwande", "Außenwa\u0308nde"])
def test_letters_may_be_spelled_out_or_stripped(name):
    assert concepts(name) == {"exterior", "wall"}


def test_the_longest_term_wins_and_short_ones_need_a_whole_word():
    assert concepts("Glass wool") == {"insulation"}
    assert concepts("Porebetonvægge") == {"light_block", "wall"}
    assert concepts("Western printer point") == set()


def test_negation():
    assert concepts("Non-load-bearing") == concepts("ikke-bærende") == {"nonbearing"}
    assert concepts("Isolering uden beton") == {"insulation"}


def test_the_models_language_settles_a_shared_word():
    assert concepts("tegel", texts=["Yttervägg", "Innervägg lättbetong"]) == {"brick"}
    assert concepts("tegel", texts=["Buitenwand", "Kalkzandsteen"]) == {"tile"}
    assert concepts("HA", texts=["Buitenwand", "Kalkzandsteen"]) == set()


def test_an_office_adds_its_abbreviations():
    system, walls = systems.builtin("bim7aa"), named("XQE200")
    assert classify(walls, system).code.isna().all()
    explained = classify(walls, system, abbreviations={"XQE": "interior precast concrete"})
    assert explained.code.tolist() == ["221"]
    with pytest.raises(BadInput, match="no building term"):
        vocabulary.load({"XQE": "our usual"})
