"""A past for the demo's project, so that every page has something to show."""

from cli.demo.stage import Stage
from connector.sandbox.building import Building, generate, revise
from connector.sandbox.wall_types import CORRIDOR, FACADE
from service.review import Verdict, decide
from service.tables import Job
from service.watches import change_watch

REVISED_SHARES = (0.08, 0.04, 0.12)


def add_history(stage: Stage, building: Building, latest: Job) -> None:
    service, member = stage.service, stage.member
    terms = {"budget": round(float(latest.result["total"]) * 1.05, -4)}
    change_watch(service, member, stage.watch.id, {"terms": terms, "baseline": latest.id})
    accepted = [Verdict(type_name=one.name, action="accept") for one in (FACADE, CORRIDOR)]
    decide(service, member, latest.id, accepted)
    for share in REVISED_SHARES:
        building = revise(building, share)
        stage.commit(building)
    stage.publish("annex", generate(walls=120, seed=1))  # left for the visitor to set up
