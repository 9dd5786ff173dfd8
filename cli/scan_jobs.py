"""Scan commands: on files alone they work here, and with Speckle they run as jobs."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.output import follow, progress_bar
from models.errors import BadInput, WytheError

if TYPE_CHECKING:
    import pandas as pd

    from cli.scan_report import Checked
    from service.access import Member
    from service.runtime import Service
    from service.tables import Job

Place = tuple[float, float, float, float]
_PRICED = ("total", "currency", "complete", "sample_rates")


@dataclass(frozen=True)
class Given:
    cloud: Path
    unit: str | None
    stations: Path | None
    rates: Path | None
    system: str | None
    classifier: str | None


def require_folder(out: Path) -> None:
    """Before the work, which may take minutes."""
    if not out.parent.is_dir():
        raise BadInput(f"There is no folder {out.parent}.")


def check_file(given: Given, model: Path, place: Place | None) -> "Checked":
    from cli.classifying import choose_coding
    from cli.estimating import estimate_file
    from cli.scan_report import Checked
    from cli.scanning import shapes_of
    from connector.files.clouds import read_cloud
    from models.scanning.alignment import Placement
    from models.scanning.check import check_scan
    from models.scanning.checked import with_verdicts

    _require_numbers(place)
    with progress_bar() as progress:
        shapes = shapes_of(str(model), progress)
        estimate = estimate_file(model, given.rates, choose_coding(given.system, given.classifier))
        cloud = read_cloud(given.cloud, unit=given.unit, stations=given.stations, progress=progress)
        check = check_scan(cloud, estimate.walls, shapes, place and Placement(*place), progress)
    check = replace(check, facts={"cloud": given.cloud.name} | check.facts)
    return Checked(with_verdicts(estimate, check))


def check_version(given: Given, url: str, place: Place | None, *, dry_run: bool) -> "Checked":
    from cli.choosing import open_model
    from cli.scan_report import Checked
    from service import estimates, scans
    from service.runtime import Service

    _require_numbers(place)
    with Service() as service:
        member, _ = open_model(service, url)
        with _brought(service, member, given) as (fields, pinned):
            asked = scans.CheckScan(**fields, url=url, placement=place, dry_run=dry_run)
            job = follow(service, scans.start_check(service, member, asked, pinned))
        source = estimates.in_speckle(service, estimates.get_estimate(service, member, job.id))
        estimate = estimates.load_estimate(service, job.id)
        return Checked(estimate, source, job.id, *_publish_verdicts(service, member, job))


def find_walls_here(given: Given, out: Path | None) -> dict[str, Any]:
    from connector.files.clouds import read_cloud
    from connector.files.scan_results import write_walls
    from models.scanning.survey import find_walls

    price = _pricing(given) if given.rates or given.system or given.classifier else None
    with progress_bar() as progress:
        cloud = read_cloud(given.cloud, unit=given.unit, stations=given.stations, progress=progress)
        found = find_walls(cloud, progress)
    if out:
        write_walls(found, out)
    priced = price(found.table()) if price else {}
    return found.summary() | priced | {"notes": [*priced.get("notes", ()), *found.notes]}


def _pricing(given: Given) -> Callable[["pd.DataFrame"], dict[str, Any]]:
    """Reads the rate book at once, so that a fault in it shows before the cloud is read."""
    from cli.classifying import choose_coding
    from cli.estimating import estimate_table
    from connector.files.rate_books import read_rate_book

    book = read_rate_book(given.rates) if given.rates else None
    coding = choose_coding(given.system, given.classifier)

    def price(walls: "pd.DataFrame") -> dict[str, Any]:
        estimate = estimate_table(walls, book, coding)
        facts = estimate.summary()
        words = {"headline": estimate.one_line(), "notes": facts["warnings"]}
        return {key: facts[key] for key in _PRICED} | words

    return price


def publish_walls(given: Given, project: str, name: str | None, out: Path | None) -> dict[str, Any]:
    """`project` is its id, or any address within it."""
    from cli.choosing import open_model
    from connector.speckle.addresses import Address
    from service import files, scans
    from service.runtime import Service

    with Service() as service:
        server = service.speckle.url
        within = re.match(r"(.*?/projects/[^/?#]+)", project.strip())
        project_url = within[1] if within else f"{server}/projects/{project}"
        member, _ = open_model(service, f"{project_url}/models/any")
        with _brought(service, member, given) as (fields, pinned):
            fields["format"] = out.suffix.lower()[1:] if out else "json"
            asked = scans.FindWalls(**fields, publish_as=name or files.plain_name(given.cloud.stem))
            job = follow(service, scans.start_finding_walls(service, member, asked, pinned))
        if out:
            walls = files.get_file(service, member, job.result["file_id"])
            out.write_bytes(b"".join(files.read_parts(service, walls)))
    url = Address(job.project_id, job.result["target_model_id"], job.version_id).url(server)
    priced = {key: job.result[key] for key in (*_PRICED, "headline")}
    ending = {"job_id": job.id, "version_id": job.version_id, "url": url}
    return {**job.result["found"], **priced, **ending, "notes": job.result["warnings"]}


def _publish_verdicts(service: "Service", member: "Member", check: "Job") -> tuple[str | None, str]:
    from connector.speckle.addresses import Address
    from service.jobs import get_job

    if not check.result["enrichment_id"]:
        return None, f"Nothing was published. The estimate's id is {check.id}."
    try:
        job = follow(service, get_job(service, member, check.result["enrichment_id"]))
    except WytheError as error:
        raise WytheError(
            f"The verdicts are kept as the estimate {check.id}, but were not published. {error}"
        ) from error
    if not job.version_id:
        return None, f"Nothing was published. {job.message}"
    published = Address(job.project_id, job.result["target_model_id"], job.version_id)
    return job.version_id, f"Published: {published.url(service.speckle.url)}"


@contextmanager
def _brought(
    service: "Service", member: "Member", given: Given
) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """A request's fields and pinned versions. The cloud is in the project while the job runs."""
    from cli.choosing import bring
    from service import files

    chosen = {"system": given.system, "classifier": given.classifier}
    names, pinned = bring(service, member, rates=given.rates, **chosen, promote=False)
    fields: dict[str, Any] = {kind: name for kind, name in names.items() if kind not in pinned}
    with ExitStack() as stored:
        for field, path in (("file_id", given.cloud), ("stations_file_id", given.stations)):
            if path:
                with path.open("rb") as content:
                    file = files.store_file(service, member, path.name, content)
                stored.callback(files.delete_file, service, file)
                fields[field] = file.id
        yield fields | {"unit": given.unit}, pinned


def _require_numbers(place: Place | None) -> None:
    if place and not all(isfinite(number) and abs(number) <= 1e9 for number in place):
        raise BadInput(
            "The placement is four numbers: x, y and z in metres, and a turn in degrees."
        )
