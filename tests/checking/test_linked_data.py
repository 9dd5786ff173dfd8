import json
from decimal import Decimal

import pandas as pd
import pytest
from rdflib import RDF, Graph, Namespace, URIRef
from rdflib.compare import isomorphic

from connector.files.estimate_exports import write_estimate
from connector.files.linked_data import InSpeckle
from connector.files.rate_books import read_rate_book
from connector.sandbox.building import generate, revise
from models.classification import systems
from models.classification.classify import classify
from models.costing.estimate import estimate
from models.scanning.checked import Check, with_verdicts
from models.walls import wall_table
from tests import needs
from tests.checking.site import RATES

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

BOT, WYTHE = Namespace("https://w3id.org/bot#"), Namespace("urn:wythe:term:")
SUM = "SELECT (SUM(?cost) AS ?sum) WHERE { ?wall a bot:Element ; wythe:cost ?cost }"
SOURCE = InSpeckle("https://speckle.example/projects/p1/models/m1", "v1")
ODD = 'A "wall" \\ <b> . ;\n\r\t\x01 væg 壁 😀 \u2028 """ @en ^^ #'


def priced(*names, rates=RATES):
    walls = wall_table(
        {"element_id": name, "type_name": name, "storey": name if at else None}
        | {"authored_code": "21.20", "area_m2": 10 / 3 + at}
        for at, name in enumerate(names)
    )
    system = systems.builtin("nl-sfb")
    return estimate(walls, classify(walls, system), rates and read_rate_book(rates), system=system)


def exported(result, tmp_path, ending="ttl", source=SOURCE):
    path = tmp_path / f"walls.{ending}"
    write_estimate(result, path, source=source)
    return Graph().parse(path)


def cost_sum(graph):
    return next(iter(graph.query(SUM, initNs={"bot": BOT, "wythe": WYTHE}))).sum.toPython()


def wall_costs(summary):
    return Decimal(summary["walls_total"]) - Decimal(summary["rounding"])


def test_both_formats_say_the_same_and_users_text_stays_text(tmp_path):
    result = priced("plain", ODD, "@id", "bot:Element", "a/b#2")
    turtle, json_ld = (exported(result, tmp_path, ending) for ending in ("ttl", "jsonld"))
    assert isomorphic(turtle, json_ld)
    ids = {str(one) for one in turtle.objects(None, WYTHE.elementId)}
    assert ids == set(result.walls.element_id)
    assert set(turtle.objects(None, BOT.containsElement)) == set(
        turtle.subjects(RDF.type, WYTHE.Wall)
    )
    assert {one.toPython() for one in turtle.objects(None, WYTHE.code)} == {"21.20"}
    assert cost_sum(turtle) == cost_sum(json_ld) == wall_costs(result.summary())
    assert isinstance(json.loads((tmp_path / "walls.jsonld").read_bytes())["@context"], dict)


def test_every_topology_term_is_in_the_ontology(tmp_path):
    ontology = Graph().parse(needs.shared("scans/ontology/bot.ttl"))
    used = {
        term for triple in exported(priced("a", "b"), tmp_path) for term in triple if term in BOT
    }
    assert len(used) == 5 and used <= set(ontology.subjects())


def test_an_unknown_cost_is_left_unsaid(tmp_path):
    graph = exported(priced("a", rates=None), tmp_path, source=None)
    assert not list(graph.objects(None, WYTHE.cost | WYTHE.total))
    assert len(list(graph.objects(None, WYTHE.netAreaM2))) == 1


def test_verdicts_and_the_work_in_place_are_exported(tmp_path):
    found = {
        "verdict": ["moved", "missing"],
        "offset_mm": [80, None],
        "seen_m2": 1.0,
        "open_m2": 0.0,
    }
    graph = exported(
        with_verdicts(priced("a", "b"), Check(pd.DataFrame(found, ["a", "b"]), {})), tmp_path
    )
    wall = URIRef(f"{SOURCE.model_url}#wall/a")
    assert [graph.value(wall, term).toPython() for term in (WYTHE.verdict, WYTHE.offsetMm)] == [
        "moved",
        80,
    ]
    (in_place,) = graph.objects(None, WYTHE.workInPlace)
    assert abs(in_place.toPython() - graph.value(wall, WYTHE.cost).toPython()) < Decimal("0.1")


def test_a_jobs_export_sums_to_its_wall_costs_under_stable_iris(wythe, team):
    building, walls = generate(walls=40), []
    rates = wythe.add_rates(team.project)
    for ending, version in (("ttl", building), ("jsonld", revise(building, 0.1))):
        source = team.publish(version)
        job = wythe.ok(team.owner, "POST", "jobs", json={"url": team.url(), "rates": rates})
        path = f"projects/{team.project}/estimates/{wythe.ended(team.owner, job['id'])['id']}"
        reply = wythe.call(team.reviewer, "GET", f"{path}/export", params={"format": ending})
        graph = Graph().parse(data=reply.content, format={"jsonld": "json-ld"}.get(ending, ending))
        assert cost_sum(graph) == wall_costs(wythe.ok(team.reviewer, "GET", path)["summary"]) > 0
        assert URIRef(f"{team.url()}@{source.id}") in set(graph.objects())
        walls.append(set(graph.subjects(RDF.type, WYTHE.Wall)))
    assert len(walls[0] & walls[1]) > 0.8 * len(walls[0])
    assert all(wall.startswith(f"{team.url()}#") for wall in walls[0])


def test_the_command_writes_a_schedule_as_turtle(command, tmp_path):
    schedule, out = tmp_path / "Level 1.csv", tmp_path / "walls.TTL"
    schedule.write_text("Type,Area\nBrick 240,10 m²\nPartition 100,5 m²\n", encoding="utf-8")
    command("estimate", schedule, "--rates", RATES, "--out", out)
    assert cost_sum(Graph().parse(out, format="turtle")) == Decimal("1505.55")
