"""What an enrichment says of itself: in the job, on the enriched version's root, in its message."""

from collections.abc import Sequence
from typing import Any

from connector.speckle.as_built import ScannedWalls
from connector.speckle.source import Source, Staged
from models.costing.change import Change
from models.costing.estimate import Estimate
from models.costing.rates import SAMPLE_NOTICE
from models.scanning.checked import scan_warnings, verdict_line, wall_results

_HEADLINE = ("walls", "area_m2", "total", "currency", "complete", "sample_rates", "statuses")


def job_result(
    estimate: Estimate, notes: Sequence[str], change: Change | None, baseline: Change | None
) -> dict[str, Any]:
    facts = estimate.summary()
    partial = [change.partial_publish] if change and change.partial_publish else []
    return {
        **{key: facts[key] for key in _HEADLINE},
        "system": facts["made_from"]["system"],
        "headline": estimate.one_line(),
        "change": change.one_line() if change else None,
        "change_from_baseline": baseline.one_line() if baseline else None,
        "warnings": [*partial, *facts["warnings"], *scan_warnings(facts), *notes],
    }


def stage(
    source: Source | ScannedWalls,
    estimate: Estimate,
    change: Change | None,
    model_id: str,
    *,
    costs: bool,
) -> Staged:
    return source.stage(
        wall_results(estimate, costs=costs),
        root_summary(estimate, costs=costs),
        model_id=model_id,
        message=version_message(estimate, change, costs=costs),
    )


def root_summary(estimate: Estimate, *, costs: bool) -> dict[str, Any]:
    facts = estimate.summary()
    summary = {"Walls": facts["walls"], "Area m2": facts["area_m2"], **_made_from(facts, costs)}
    if "scan" in facts:
        summary["Scan"] = verdict_line(facts, costs=costs)
    if costs and facts["total"] is not None:
        summary |= {key.title(): facts[key] for key in ("total", "currency", "complete")}
        if facts["sample_rates"]:
            summary["Rates"] = SAMPLE_NOTICE
    return summary


def version_message(estimate: Estimate, change: Change | None, *, costs: bool) -> str:
    facts = estimate.summary()
    made_from = _made_from(facts, costs)
    sentences = [
        estimate.one_line(costs=costs),
        change.one_line(costs=costs).rstrip(".") if change else "",
        verdict_line(facts, costs=costs) if "scan" in facts else "",
        "Wythe " + ", ".join(f"{name.lower()} {value}" for name, value in made_from.items()),
    ]
    return ". ".join(filter(None, sentences)) + "."


def _made_from(facts: dict[str, Any], costs: bool) -> dict[str, str]:
    made_from = facts["made_from"]
    named = {
        "Job": made_from["job"],
        "Source Version": made_from.get("version"),
        "Code System": made_from.get("code_list") or made_from["system"],
        "Classifier": made_from.get("classifier") or "built-in",
        "Rate Book": made_from.get("rate_book") if costs else None,
    }
    return {name: value for name, value in named.items() if value}
