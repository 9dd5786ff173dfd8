import json
from decimal import Decimal

import pytest

from connector.files.terms import read_terms
from connector.files.walls import read_walls
from models.errors import BadInput
from tests import needs
from tests.costing.making import priced, rate, saved

SCHEDULE = "Id,Type,Assembly Code,Area (m2)\n1,Brick,21.20,10\n2,Stud,22.10,20\n"
RATES = "code,unit,rate,currency\n21.20,m2,100,EUR\n22,m2,50,EUR\n"


def test_estimate_prices_a_schedule_on_its_terms(command, tmp_path):
    walls, rates = saved(tmp_path, SCHEDULE, "walls.csv"), saved(tmp_path, RATES)
    terms = saved(tmp_path, 'vat_percent = 21\n[[markups]]\nname = "Fee"\npercent = 2.5', "t.toml")
    out = tmp_path / "estimate.json"
    done = command("estimate", walls, "--rates", rates, "--terms", terms, "--out", out, "--json")
    for result in (json.loads(done.stdout), json.loads(out.read_bytes())):
        figures = [result[key] for key in ("walls", "total", "currency", "complete")]
        assert figures == [2, "2480.50", "EUR", True]
    assert not (tmp_path / "home").exists()
    assert "files to read" in command("estimate", walls, "--out", walls, fails=True).stderr


def test_estimate_uses_the_stored_abbreviations(command, tmp_path):
    walls = saved(tmp_path, "Type,Area (m2)\nQZ 200,10\n", "walls.csv")
    command("abbreviations", "import", saved(tmp_path, "abbreviation,meaning\nQZ,foundation wall"))
    (line,) = json.loads(command("estimate", walls, "--system", "nl-sfb", "--json").stdout)["lines"]
    assert line["code"].startswith("16")


def test_compare_explains_two_schedules(command, tmp_path):
    before = saved(tmp_path, SCHEDULE, "before.csv")
    after = saved(tmp_path, SCHEDULE.replace(",20", ",22") + "3,Brick,21.20,1\n", "after.csv")
    done = command("compare", before, after, "--rates", saved(tmp_path, RATES))
    assert "EUR +200.00: added +100.00, resized +100.00" in done.stdout


def test_rates_are_previewed_imported_and_exported(command, tmp_path):
    path = saved(tmp_path, "code,unit,2026\n21.20,m2,100\n")
    mapped = ("rates", "import", path, "--column", "rate=2026", "--currency", "EUR")
    assert "21.20" in command(*mapped, "--preview").stdout
    assert json.loads(command(*mapped, "--name", "office", "--json").stdout)["number"] == 1
    command("rates", "export", "office", "--out", tmp_path / "out.csv")
    assert "21.20,m2,100,EUR" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_template_is_never_written_over_rates(command, tmp_path):
    arguments = ("rates", "template", saved(tmp_path, SCHEDULE), "--out", tmp_path / "t.csv")
    command(*arguments)
    assert "21.20" in (tmp_path / "t.csv").read_text("utf-8")
    assert "may hold your rates" in command(*arguments, fails=True).stderr


@pytest.mark.parametrize(
    ("text", "words"), [("vat = 21", "vat Extra"), ("vat_percent =", "Invalid")]
)
def test_wrong_terms_are_explained(tmp_path, text, words):
    with pytest.raises(BadInput, match=words):
        read_terms(saved(tmp_path, text, "terms.toml"))


def test_gymzaal_matches_a_sum_by_hand(command, tmp_path):
    needs.extra("ifc")
    rates = "code,unit,rate,currency\n21.20,m2,210,EUR\n22.10,m2,65,EUR\n22.20,m2,120,EUR\n"
    path = saved(tmp_path, rates + "42.10,m2,45,EUR\n")
    done = command("estimate", needs.shared("ifc/gymzaal.ifc"), "--rates", path, "--json")
    result = json.loads(done.stdout)
    by_hand = [("393.116", 210), ("98.957", 65), ("204.890", 120), ("127.454", 45)]
    lines = [line for line in result["lines"] if line["amount"]]
    assert [(line["quantity"], Decimal(line["rate"])) for line in lines] == by_hand
    # 82,554.36 + 6,432.21 + 24,586.80 + 5,735.43. The 27 door and window frames have no rate.
    assert (result["walls"], result["total"], result["complete"]) == (105, "119308.80", False)
    assert result["overlaps"]["walls"] == 0


def test_gymzaals_false_gross_areas_are_not_believed():
    needs.extra("ifc")
    import ifcopenshell.util.element

    path = needs.shared("ifc/gymzaal.ifc")
    ifc, suspect = ifcopenshell.open(path), []
    for element in ifc.by_type("IfcWall"):
        (stated,) = ifcopenshell.util.element.get_psets(element, qtos_only=True).values()
        if element.HasOpenings and abs(stated["GrossSideArea"] - stated["NetSideArea"]) < 0.001:
            suspect.append(element.GlobalId)
    walls = read_walls(path).assign(code="21")
    walls = priced(walls[walls.element_id.isin(suspect)], [rate("21", basis="gross area")]).walls
    as_net = walls[walls.quantity <= walls.area_m2 + 0.001]
    assert (len(walls), len(as_net)) == (34, 6)
    # In these the opening cuts nothing away, or only nicks an edge.
    assert (as_net.length_m * as_net.height_m - as_net.quantity < 0.5).all()
