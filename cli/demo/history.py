"""A past for the demo's project, so that every page has something to show."""

from cli.demo.stage import Stage
from connector.sandbox.building import Building, generate, revise
from connector.sandbox.wall_types import CORRIDOR, FACADE
from service.code_lists import set_abbreviations
from service.review import Verdict, decide
from service.tables import Job
from service.watches import change_watch


def add_history(stage: Stage, building: Building, tender: Job) -> None:
    service, member = stage.service, stage.member
    # First, since the watch runs again, and the newest estimate should be one with a change.
    set_abbreviations(service, member, {"VBE": "precast concrete"})
    for share in (0.08, 0.04):
        building = revise(building, share)
        stage.commit(building)
    accepted = [Verdict(type_name=one.name, action="accept") for one in (FACADE, CORRIDOR)]
    decide(service, member, tender.id, accepted)
    terms = {
        "budget": int(round(float(tender.result["total"]) * 1.05, -4)),
        "index_factor": "1.025",
        "index_note": "Invented for the demo",
    }
    change_watch(service, member, stage.watch.id, {"terms": terms, "baseline": tender.id})
    stage.commit(revise(building, 0.08))
    stage.publish("annex", generate(walls=120, seed=1))  # left for the visitor to set up
