import json

import numpy as np
import pytest
from pytest import approx

from benchmarks.scan_scores import score
from connector.files.clouds import read_cloud
from connector.files.scan_results import check_scan_name, check_walls_name, write_scan
from connector.sandbox.building import generate
from models.errors import BadInput
from tests import needs
from tests.scanning.flat import flat, scan


def test_scanned_walls_are_classified_and_priced(command, tmp_path):
    cloud, walls, rates = tmp_path / "flat.laz", tmp_path / "walls.xlsx", tmp_path / "rates.csv"
    write_scan(scan(flat()), cloud)
    rates.write_text("code,unit,rate,currency\n21,m2,100,EUR\n22,m2,100,EUR\n", "utf-8")
    found = json.loads(command("scan", "walls", cloud, "--out", walls, "--json").stdout)
    priced = json.loads(command("estimate", walls, "--rates", rates, "--json").stdout)
    assert (priced["walls"], priced["complete"]) == (5, True)
    assert float(priced["total"]) == approx(100 * found["area_m2"], abs=1)


def test_a_simulated_scan_of_an_ifc_file_gives_its_walls_back(command, tmp_path):
    needs.extra("ifc")
    model, stations = needs.shared("ifc/duplex.ifc"), tmp_path / "stations.txt"
    np.savetxt(stations, [[2.8, -15, 1.519], [7.3, -13.2, 1.519]])
    made = command("scan", "simulate", model, "--out", tmp_path / "a.laz", "--stations", stations)
    assert "Scanner positions: 2." in made.stdout
    command("scan", "walls", tmp_path / "a.laz", "--out", tmp_path / "walls.json")
    truth, found = (json.loads((tmp_path / name).read_bytes()) for name in ("a.json", "walls.json"))
    assert score(truth["reference_walls"], found["walls"]).precision > 0.8


def test_results_replace_neither_the_cloud_nor_its_positions(tmp_path):
    write_scan(scan(flat()), tmp_path / "flat.laz")
    (tmp_path / "points.csv").touch()
    (tmp_path / "notes.json").write_text("{}", "utf-8")
    with pytest.raises(BadInput, match="positions"):
        check_walls_name(tmp_path / "flat.json")
    with pytest.raises(BadInput, match="one of the files to read"):
        check_walls_name(tmp_path / "points.csv", tmp_path / "points.csv")
    with pytest.raises(BadInput, match=r"would replace notes\.json"):
        check_scan_name(tmp_path / "notes.laz")


def test_a_speckle_model_is_scanned(command, team, tmp_path):
    team.publish(generate(walls=20))
    np.savetxt(tmp_path / "stations.txt", [[2.0, 2.0, 1.5]])
    options = "--out", tmp_path / "a.laz", "--stations", tmp_path / "stations.txt", "--json"
    made = json.loads(command("scan", "simulate", team.url(), *options).stdout)
    assert 4 <= made["walls_seen"] < made["walls"]
    assert read_cloud(tmp_path / "a.laz").count == made["points"]
