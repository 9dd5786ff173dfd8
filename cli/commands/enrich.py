from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.forecasting import Forecaster, ForecastInputs, OnIndex, forecast_choices
from cli.options import AsJson, Classifier, Rates, System, Url
from cli.output import follow, note, print_json, say
from cli.terms import TermsFile, chosen_terms

if TYPE_CHECKING:
    from service.tables import Job

app = typer.Typer()

PublishCosts = Annotated[
    bool | None,
    typer.Option(
        "--publish-costs/--no-publish-costs",
        help="Whether everyone who can open the project sees costs. "
        "Left out, they do unless the project is public.",
        show_default=False,
    ),
]


@app.command()
def watch(
    url: Url,
    system: System = None,
    rates: Rates = None,
    classifier: Classifier = None,
    forecaster: Forecaster = None,
    forecast_input: ForecastInputs = None,
    forecast_on_index: OnIndex = None,
    terms: TermsFile = None,
    publish_costs: PublishCosts = None,
    as_json: AsJson = False,
) -> None:
    """Enrich a model on every commit. Run it again to change what is given."""
    from cli.choosing import bring, open_model
    from service.runtime import Service
    from service.signs import SCHEDULER, is_alive
    from service.watches import start_watch

    with Service() as service:
        member, address = open_model(service, url)
        names, _ = bring(
            service,
            member,
            system=system,
            rates=rates,
            classifier=classifier,
            forecaster=forecaster,
            promote=True,
        )
        changes = names | _given(terms, publish_costs)
        changes |= forecast_choices(forecaster, forecast_input, forecast_on_index)
        started = start_watch(service, member, address.model_id, changes)
        is_served = is_alive(service, SCHEDULER)
    watch, reason = started.watch, started.polls_because
    if as_json:
        ids = {"id": watch.id, "project_id": watch.project_id, "model_id": watch.model_id}
        print_json(ids | {"polls_because": reason, "service_running": is_served})
    else:
        say(f"Watching '{watch.model_name}'. Results go to 'enriched/{watch.model_name}'.")
        polling = f"Wythe will poll for new versions every {service.settings.poll_s:g} s. {reason}"
        say(polling if reason else "A webhook announces new versions.")
    if not is_served:
        note("No service is running, so nothing happens until you start `wythe serve`.")


@app.command()
def unwatch(url: Url) -> None:
    """Stop watching a model. Its estimates and decisions stay."""
    from connector.speckle.addresses import parse_address
    from models.errors import NotFound
    from service.access import operator
    from service.runtime import Service
    from service.watches import list_watches, stop_watch

    with Service() as service:
        address = parse_address(url, service.speckle.url)
        watches, _ = list_watches(service, [address.project_id], model_id=address.model_id)
        if not watches:
            raise NotFound("That model is not watched. See `wythe watches`.")
        stop_watch(service, operator(address.project_id), watches[0].id)
    say(f"No longer watching '{watches[0].model_name}'.")


@app.command()
def enrich(
    url: Url,
    system: System = None,
    rates: Rates = None,
    classifier: Classifier = None,
    forecaster: Forecaster = None,
    forecast_input: ForecastInputs = None,
    forecast_on_index: OnIndex = None,
    terms: TermsFile = None,
    publish_costs: PublishCosts = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Publish nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Classify and price one version, and publish the result."""
    from cli.choosing import bring, open_model
    from service.enrichments import request_enrichment
    from service.runtime import Service

    with Service() as service:
        member, address = open_model(service, url)
        names, pinned = bring(
            service,
            member,
            system=system,
            rates=rates,
            classifier=classifier,
            forecaster=forecaster,
            promote=False,
        )
        changes = {kind: name for kind, name in names.items() if kind not in pinned}
        changes |= _given(terms, publish_costs)
        changes |= forecast_choices(forecaster, forecast_input, forecast_on_index)
        job = request_enrichment(service, member, address, changes, pinned=pinned, dry_run=dry_run)
        job = follow(service, job)
    if as_json:
        nothing = {"walls": 0, "total": None, "currency": None, "complete": False}
        ending = {"state": job.state, "message": job.message, "version_id": job.version_id}
        print_json(nothing | job.result | {"job_id": job.id} | ending)
    else:
        _tell(job, service.speckle.url)


def _given(terms: Path | None, publish_costs: bool | None) -> dict[str, Any]:
    given = {
        "terms": terms and chosen_terms(terms).model_dump(mode="json"),
        "publish_costs": publish_costs,
    }
    return {name: value for name, value in given.items() if value is not None}


def _tell(job: "Job", server: str) -> None:
    from connector.speckle.addresses import Address

    result = job.result
    if job.state != "succeeded":
        say(f"Skipped. {job.message}")
        return
    say(f"{result['headline']}, coded in {result['system']}.")
    if result["change"]:
        say(f"Since the last result: {result['change']}")
    if forecast := result.get("forecast"):
        say(" ".join([forecast["headline"], *forecast["flags"]]))
    for warning in result["warnings"]:
        say(f"Note: {warning}")
    if not job.version_id:
        say(f"Nothing was published. The estimate's id is {job.id}.")
        return
    published = Address(job.project_id, result["target_model_id"], job.version_id)
    say(f"Published: {published.url(server)}")
    if result["total"] and not result["costs_published"]:
        say("Costs were left out of it. An owner can allow them with --publish-costs.")
