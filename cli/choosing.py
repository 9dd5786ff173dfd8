"""From the options of `watch` and `enrich` to a project's stored versions."""

from contextlib import suppress
from pathlib import Path

from connector.speckle.addresses import Address, parse_address
from connector.speckle.people import get_role
from models.classification import systems
from models.errors import Forbidden, NotFound
from service import registry
from service.access import Member, operator
from service.code_lists import import_code_list
from service.rate_books import import_rate_book
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset


def open_model(service: Service, url: str) -> tuple[Member, Address]:
    address = parse_address(url, service.speckle.url)
    if get_role(service.speckle, address.project_id) is None:
        raise Forbidden(
            "There is no such project, or the account of SPECKLE_TOKEN is not a member of it. "
            "It needs the role of contributor and the scopes streams:read and streams:write."
        )
    return operator(address.project_id), address


def bring(
    service: Service,
    member: Member,
    *,
    system: str | None,
    rates: Path | None,
    classifier: str | None,
    promote: bool,
    forecaster: str | None = None,
) -> tuple[dict[str, str], dict[str, str]]:
    """Store what the options name in the project. Gives names, and ids of versions, by kind."""
    names: dict[str, str] = {Kind.CODE_LIST.value: system} if system else {}
    assets: list[Asset] = []
    if system and system.lower() not in systems.NAMES and Path(system).is_file():
        assets.append(import_code_list(service, member, Path(system), promote=promote))
    if rates:
        assets.append(import_rate_book(service, member, rates, promote=promote))
    for kind, name in ((Kind.CLASSIFIER, classifier), (Kind.FORECASTER, forecaster)):
        if name:
            assets.append(_attach(service, member, kind, name, promote=promote))
    names |= {str(asset.kind): asset.name for asset in assets}
    return names, {str(asset.kind): asset.id for asset in assets}


def _attach(service: Service, member: Member, kind: Kind, name: str, *, promote: bool) -> Asset:
    """The project's own, unless the installation has put one of that name in use since."""
    found = []
    for owner in (member, operator()):
        with suppress(NotFound):
            found.append(registry.get_version(service, owner, kind, name))
    if not found:
        group = "forecast" if kind is Kind.FORECASTER else "classifiers"
        raise NotFound(f"There is no {kind.noun} named '{name}'. See `wythe {group} list`.")
    newest = max(found, key=lambda asset: asset.promoted_at or asset.created_at)
    content = registry.read_content(service, newest.id)
    return registry.add_version(service, member, kind, name, content, newest.facts, promote=promote)
