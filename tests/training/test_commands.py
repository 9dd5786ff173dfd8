import json

import pytest
from typer.testing import CliRunner

from cli.main import build_app
from connector.files.tables import read_table
from models import estimators
from models.errors import BadInput, NotFound, WytheError
from tests.needs import extra, shared
from tests.training.offices import read, schedule

MIXED_UP = {"Zorp": "224", "Blim": "221", "Quax": "211"}


def wythe(*arguments):
    """In this process, since each new one would import scikit-learn again."""
    done = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.output


def predicted(tmp_path, *options):
    new = schedule(tmp_path / "new.csv", first_type=20, coded=False)
    wythe("predict", new, "--out", tmp_path / "out.csv", *options)
    return {row["Type"][:4]: row["Wythe Code"] for row in read(tmp_path / "out.csv")}


def test_predict_keeps_rows_columns_and_text_and_needs_nothing_stored(tmp_path, command):
    lines = [
        "Type;Nr;Kode;Areal",
        "Stue;;;",
        " Indervæg gips 95 ;007;;12,50",
        "Ydervæg tegl;008;213;1.200,00",
        "I alt;;;1.212,50",
    ]
    (tmp_path / "in.csv").write_text("\n".join(["Vægliste", *lines]), "cp1252")
    done = command("predict", tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--json")
    assert json.loads(done.stdout)["origins"] == {"predicted": 1, "authored": 1}
    rows = read(tmp_path / "out.csv", ";")
    assert [";".join(list(row.values())[:4]) for row in rows] == lines[1:]
    assert [row["Wythe Code"] for row in rows] == ["", "224", "213", ""]
    assert [bool(row["Wythe Confidence"]) for row in rows] == [False, True, False, False]
    assert not (tmp_path / "home").exists()


def test_predict_never_writes_over_its_input(tmp_path):
    path = schedule(tmp_path / "a.csv")
    with pytest.raises(BadInput, match="another name"):
        wythe("predict", path, "--out", path)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_a_trained_classifier_codes_new_types_in_the_offices_way(tmp_path, recipe):
    path = schedule(tmp_path / "a.csv", walls=6)
    assert "is in use" in wythe("train", path, "--name", "office", "--recipe", recipe)
    codes = predicted(tmp_path, "--classifier", "office")
    assert codes == {"Zorp": "211", "Blim": "224", "Quax": "221"}


def test_a_table_with_none_of_wythes_columns_is_learned_and_predicted(tmp_path):
    rows = [f"{n % 3};{n},5;{'021' if n > 15 else '1.10'}" for n in range(1, 31)]
    (tmp_path / "a.csv").write_text("\n".join(["Farve;Length;Klasse", *rows]), "utf-8")
    (tmp_path / "b.csv").write_text("FARVE,LENGTH\n1,28.5\n1,2.5\n", "utf-8")
    wythe("train", tmp_path / "a.csv", "--name", "c", "--target", "klasse")
    out = tmp_path / "out.csv"
    wythe("predict", tmp_path / "b.csv", "--out", out, "--classifier", "c")
    assert [row["Wythe Code"] for row in read(out)] == ["021", "1.10"]
    with pytest.raises(BadInput, match="at most"):
        wythe("train", tmp_path / "a.csv", "--name", "c", "--target", "x" * 600)


def test_predictions_are_not_learned_from(tmp_path):
    predicted(tmp_path)
    with pytest.raises(WytheError, match="own predictions do not count"):
        wythe("train", tmp_path / "out.csv", "--name", "echo")


def test_only_a_better_version_is_promoted_and_any_can_be_rolled_back(tmp_path):
    def train(path):
        return wythe("train", path, "--name", "office", "--json")

    assert train(schedule(tmp_path / "a.csv", codes=MIXED_UP))["in_use"]
    assert train(tmp_path / "a.csv")["number"] == 1
    assert train(schedule(tmp_path / "a.csv", types=6))["in_use"]
    worse = train(schedule(tmp_path / "b.csv", first_type=9, types=1, codes=MIXED_UP))
    assert (worse["number"], worse["in_use"]) == (3, False)
    assert predicted(tmp_path, "--classifier", "office")["Zorp"] == "211"

    scores = wythe("classifiers", "compare", "office", 1, 2, "--json")
    assert scores["second"] > scores["first"]
    preview = wythe("classifiers", "preview", "office", 1, tmp_path / "new.csv", "--json")
    assert preview["changed"] == sum(change["walls"] for change in preview["changes"]) >= 12
    assert wythe("classifiers", "rollback", "office", "--json") == {"name": "office", "number": 1}
    assert predicted(tmp_path, "--classifier", "office") == MIXED_UP
    wythe("classifiers", "delete", "office")
    with pytest.raises(NotFound):
        predicted(tmp_path, "--classifier", "office")


def test_retraining_adds_to_the_stored_rows_and_renews_after_an_upgrade(tmp_path, monkeypatch):
    wythe("data-sets", "add", "old", schedule(tmp_path / "a.csv"))
    wythe("train", "--data-set", "old", "--name", "office")
    with monkeypatch.context() as upgraded:
        upgraded.setattr(estimators, "version", lambda name: "99")
        renewed = wythe("classifiers", "retrain", "office", "--json")
    assert (renewed["number"], renewed["in_use"]) == (2, True)
    more = schedule(tmp_path / "b.csv", first_type=5)
    assert wythe("classifiers", "retrain", "office", more, "--json")["projects"] == {
        "a": 36,
        "b": 36,
    }


def test_an_offices_own_list_and_abbreviations_are_used(tmp_path):
    (tmp_path / "ours.csv").write_text("code,title\nU,Exterior walls\nI,Interior walls\n", "utf-8")
    (tmp_path / "short.csv").write_text("Zorp,exterior brick\nBlim,interior gypsum\n", "utf-8")
    wythe("abbreviations", "import", tmp_path / "short.csv")
    wythe("code-lists", "import", tmp_path / "ours.csv")
    assert predicted(tmp_path)["Zorp"] == "213"
    for system in ("ours", tmp_path / "ours.csv"):
        codes = predicted(tmp_path, "--system", system)
        assert (codes["Zorp"], codes["Blim"]) == ("U", "I")


def test_inspect_prints_its_findings_and_draws_the_heat_map(tmp_path):
    text = wythe("inspect", schedule(tmp_path / "a.csv"), "--heat-map", tmp_path / "map.svg")
    assert "Leaking the target: Type, Type Id." in text
    assert "<svg" in (tmp_path / "map.svg").read_text("utf-8")


def test_an_ifc_file_is_trained_on_and_predicted(tmp_path):
    extra("ifc")
    assert wythe("train", shared("ifc/gymzaal.ifc"), "--name", "n", "--json")["system"] == "nl-sfb"
    path, out = shared("ifc/aalseth-lane-feet.ifc"), tmp_path / "out.xlsx"
    walls = wythe("predict", path, "--out", out, "--classifier", "n", "--json")["walls"]
    assert len(read_table(out)["Wythe Code"]) == walls >= 70


def test_the_predictions_in_an_ifc_file_are_not_learned_from(tmp_path):
    extra("ifc")
    out = tmp_path / "coded.ifc"
    wythe("predict", shared("ifc/aalseth-lane-feet.ifc"), "--out", out)
    assert b"IFCCLASSIFICATIONREFERENCE" in out.read_bytes()
    with pytest.raises(WytheError, match="No wall has a code"):
        wythe("train", out, "--name", "office")
