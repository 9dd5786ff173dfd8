import io
import zipfile
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import skops.io

from connector.files.data_sets import read_data_set, write_data_set
from models import estimators
from models.classification import paper, recipes, storage, systems
from models.classification.data_sets import DataSet, combine
from models.classification.exploration import explore, heat_map
from models.errors import BadInput, Conflict
from tests.classification.buildings import named
from tests.training.offices import schedule


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return read_data_set(schedule(tmp_path_factory.mktemp("office") / "a.csv"))


@pytest.fixture(scope="module")
def trained(data):
    return recipes.train(data, recipes.plan(data, "paper")[0])


def test_inspection_finds_the_papers_leaking_and_redundant_columns(data):
    found = explore(data)
    assert found.classes == {"211": 12, "224": 12, "221": 12}
    assert found.leaking == ["Type", "Type Id"]
    assert ("Bearing Use", "Structural") in [(r.column, r.repeats) for r in found.redundant]
    assert {"Width (mm)", "Finish"} <= set(found.features)
    width, area = (found.correlated.index(name) for name in ("Width (mm)", "Area (m²)"))
    expected = np.corrcoef(data.walls.width_m, data.walls.area_m2)[0, 1]
    assert found.correlations[width][area] == pytest.approx(expected, abs=0.001)
    assert heat_map(found).startswith(b"\x89PNG")


def test_the_papers_recipe_scores_three_algorithms_and_keeps_the_best(trained):
    scores = trained.classifier.scores
    assert set(scores["random_split"]) == set(paper.ALGORITHMS)
    best = scores["random_split"][scores["algorithm"]]
    assert best["accuracy"] == max(run["accuracy"] for run in scores["random_split"].values()) > 0.7
    assert np.trace(best["confusion"]["counts"]) / 36 == pytest.approx(best["accuracy"], abs=0.001)
    assert scores["held_out"] == "types"
    assert "Type Id" not in trained.recipe.features


def test_oversampling_stays_inside_the_folds_also_with_classes_of_one_and_two():
    noise = pd.DataFrame(np.random.default_rng(0).random((63, 4)), columns=list("abcd"))
    labels = pd.Series(["common"] * 50 + ["rare"] * 10 + ["two"] * 2 + ["one"])
    scores = paper.fit(noise.astype("str"), labels, pd.Series("p", noise.index)).scores
    for run in scores["random_split"].values():
        assert run["balanced_accuracy"] < 0.5  # oversampling before the split gives over 0.9
        assert run["classes"]["one"] == {"precision": 0, "recall": 0, "f1": 0, "walls": 1}


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_any_column_can_be_the_target(data, name):
    recipe, _ = recipes.plan(data, name, target="finish", features=["width (mm)"])
    codes = recipes.apply(data.without("Finish"), recipes.train(data, recipe), recipe.system)
    assert set(codes.code.dropna()) <= {"render", "paint", "none"}
    assert (codes.code == data.cells.Finish).mean() > 0.5


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"target": "Wythe Code"}, "never learns"),
        ({"features": ["Colour"]}, 'No column "Colour"'),
        ({"features": ["Code"]}, "is the target"),
        ({"name": "auto", "features": ["Finish"]}, "paper recipe"),
    ],
)
def test_unusable_choices_are_explained(data, choices, message):
    with pytest.raises(BadInput, match=message):
        recipes.plan(data, **choices)


def test_a_data_set_survives_storage_and_export(data, tmp_path):
    assert DataSet.from_bytes(data.to_bytes()).holds_same(data)
    write_data_set(data, tmp_path / "rows.csv")
    again = read_data_set(tmp_path / "rows.csv")
    pd.testing.assert_frame_equal(again.columns(), data.columns())
    assert set(again.projects) == {"a"}


def test_a_file_given_twice_counts_once_and_its_namesake_stays_apart(data, tmp_path):
    other = read_data_set(schedule(tmp_path / "a.csv", first_type=5))
    assert combine([data, data, other]).projects.value_counts().to_dict() == {"a": 36, "a (2)": 36}


@pytest.mark.parametrize("algorithm", paper.ALGORITHMS)
def test_every_algorithm_loads_with_the_trusted_types_alone(data, trained, algorithm):
    table = data.columns()[list(trained.recipe.features)]
    fitted = paper.fit_one(table, data.walls.authored_code, algorithm, 0)
    loaded = storage.unpack(storage.pack(recipes.Trained(trained.recipe, fitted), data))
    assert loaded.classifier.probabilities(table).equals(fitted.probabilities(table))


def with_classifier_file(content, replacement):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, replacement if name.endswith("skops") else old.read(name))
    return changed.getvalue()


def test_a_file_with_any_other_type_is_not_loaded(data, trained):
    content = with_classifier_file(storage.pack(trained, data), skops.io.dumps(Fraction(1, 2)))
    with pytest.raises(Conflict, match="does not write"):
        storage.unpack(content)


def test_after_an_upgrade_the_rows_are_refitted_and_the_file_is_not_read(
    data, trained, monkeypatch
):
    content = with_classifier_file(storage.pack(trained, data), b"unreadable by now")
    monkeypatch.setattr(estimators, "version", lambda name: "99")
    refitted = storage.unpack(content).classifier
    table = data.columns()
    assert np.allclose(refitted.probabilities(table), trained.classifier.probabilities(table))


def test_a_model_that_lacks_a_classifiers_columns_is_told_so():
    walls = DataSet.of_walls(named("Zorp 1", width_m=[0.4]), "model")
    recipe = recipes.Recipe("paper", systems.builtin("bim7aa"), features=("width_m", "Finish"))
    assert recipes.check_features(walls, recipe, "The model") == [
        "The model lacks columns that the classifier learned from: Finish."
    ]
    with pytest.raises(BadInput, match="none of the columns"):
        recipes.check_features(walls, replace(recipe, features=("Finish",)), "The model")
