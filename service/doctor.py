"""Checking an installation from end to end, without changing anything."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from connector.speckle.addresses import Address, parse_address
from connector.speckle.client import Speckle
from connector.speckle.people import check_scopes, get_person, server_name
from connector.speckle.projects import get_model
from connector.speckle.webhooks import NEW_VERSION, find_hook, recent_deliveries
from models.errors import BadInput, Forbidden, WytheError
from service.encryption import decrypt
from service.enrichments import require_publishing
from service.health import check_parts
from service.hooks import hook_url
from service.runtime import Service, connect_speckle
from service.settings import Settings
from service.tables import Project
from service.watches import list_watches

NEW_TOKEN = (
    "In Speckle's developer settings, make a token with the scopes streams:read, streams:write "
    "and profile:read, and set SPECKLE_TOKEN to it."
)
REGISTER = "Have an owner of the project save the watch again, which registers the webhook anew."


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str  # of a failure, with its remedy


def examine(settings: Settings, url: str | None = None) -> Iterator[Finding]:
    """Without a model's address, every watched model is checked."""
    address = parse_address(url, settings.speckle_url) if url and settings.speckle_url else None
    account = list(_account(settings))
    yield from account
    try:
        service = Service(settings)
    except WytheError as error:
        yield Finding("database", False, f"{error} Check that it runs, and WYTHE_DATABASE_URL.")
        return
    with service:
        yield from _parts(service)
        if all(finding.ok for finding in account):
            yield from _models(service, address)


def _parts(service: Service) -> Iterator[Finding]:
    problems, is_embedded = check_parts(service), service.settings.is_embedded
    # Commands run their own jobs, so a newcomer who watches nothing lacks nothing.
    is_unwatched = is_embedded and not problems["database"] and not list_watches(service, None)[1]
    for part, problem in problems.items():
        if part == "scheduler" and problem and is_unwatched:
            yield Finding(part, True, "Not needed yet. To watch a model, start `wythe serve`.")
        else:
            is_inside = part == "broker" and is_embedded
            yield Finding(part, not problem, problem or ("Embedded." if is_inside else "Working."))


def _find(check: str, look: Callable[[], str], remedy: str = "") -> Finding:
    try:
        return Finding(check, True, look())
    except WytheError as error:
        return Finding(check, False, f"{error} {remedy}".strip())


def _account(settings: Settings) -> Iterator[Finding]:
    """Each check needs the one before it."""
    try:
        speckle = connect_speckle(settings)
    except BadInput as error:
        yield Finding("server", False, str(error))
        return
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("server", partial(server_name, speckle), "Check SPECKLE_URL, and the way there."),
        ("token", lambda: f"It is {get_person(speckle).name}'s.", NEW_TOKEN),
        ("scopes", partial(_scopes, speckle), NEW_TOKEN),
    ]
    with closing(speckle):
        for check in checks:
            yield (finding := _find(*check))
            if not finding.ok:
                return


def _scopes(speckle: Speckle) -> str:
    check_scopes(speckle)
    return "It may read and publish."


def _models(service: Service, address: Address | None) -> Iterator[Finding]:
    watches, _ = list_watches(service, [address.project_id] if address else None)
    watched = [Address(watch.project_id, watch.model_id) for watch in watches]
    projects: set[str] = set()
    for one in [Address(address.project_id, address.model_id)] if address else watched:
        place = one.project_id
        remedy = "Wythe's account must be a contributor there, with a token that is not confined."
        look = partial(_model, service, one, one in watched)
        yield (model := _find(f"model {place}/{one.model_id}", look, remedy))
        if model.ok and place not in projects:
            projects.add(place)
            yield _find(f"role in {place}", partial(_role, service, place))
            if watches:
                yield _find(f"webhook of {place}", partial(_hook, service, place))


def _model(service: Service, address: Address, is_watched: bool) -> str:
    model = get_model(service.speckle, address.project_id, address.model_id)
    state = "watched" if is_watched else "not watched; `wythe watch URL` starts that"
    return f"'{model.name}' in {model.project_name} is {state}."


def _role(service: Service, project_id: str) -> str:
    require_publishing(service, project_id)
    return "Wythe may publish."


def _hook(service: Service, project_id: str) -> str:
    with service.transaction() as session:
        project = session.get_one(Project, project_id)
    url = hook_url(service, project_id) or project.hook_url
    if url is None:
        return f"None, as WYTHE_PUBLIC_URL is not set. Polled every {service.settings.poll_s:g} s."
    if project.hook_url is None:
        raise WytheError(f"There is none, so commits are found by polling. {REGISTER}")
    if project.hook_url != url:
        raise WytheError(f"It goes to {project.hook_url}, not to WYTHE_PUBLIC_URL. {REGISTER}")
    if not decrypt(service.settings, project.hook_secret):
        raise WytheError(
            "Its secret cannot be read, as WYTHE_SECRET_KEY (without one, SPECKLE_TOKEN) has "
            f"changed. Commits are found by polling meanwhile. {REGISTER}"
        )
    try:
        return _deliveries(service.speckle, project_id, url)
    except Forbidden:
        return "Registered. Speckle shows its deliveries only to an owner of the project."


def _deliveries(speckle: Speckle, project_id: str, url: str) -> str:
    hook = find_hook(speckle, project_id, url)
    if not hook or not hook["enabled"] or NEW_VERSION not in hook["triggers"]:
        raise WytheError(f"It was deleted, changed or switched off in Speckle. {REGISTER}")
    arrived = recent_deliveries(speckle, project_id, hook["id"])
    tally = f"{sum(arrived)} of the last {len(arrived)} deliveries arrived."
    if arrived and not arrived[0]:
        raise WytheError(
            f"The last delivery failed; {tally} Speckle must be able to reach {url}. A "
            "self-hosted server refuses private addresses unless ALLOW_LOCAL_NETWORK is true."
        )
    return tally if arrived else "Registered, with no delivery yet."
