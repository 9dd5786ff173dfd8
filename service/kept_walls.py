"""Walls that are read once and kept as a data set, so that every later look at them is quick."""

import hashlib
import re
from functools import lru_cache
from itertools import count

from connector.speckle.people import Role
from models.classification.data_sets import DataSet
from models.classification.exploration import Exploration, explore
from models.errors import BadInput, Forbidden
from service import registry
from service.access import Member
from service.data_sets import Sources, about, check_sources, gather
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset

_TITLE_LENGTH = 70


def keep_walls(service: Service, member: Member, sources: Sources) -> Asset:
    member.require(Role.CONTRIBUTOR, "store a data set")
    if sources.is_empty:
        raise BadInput("Choose a file, a model or a project to take the walls from.")
    check_sources(service, member, sources)
    if sources == Sources(data_sets=sources.data_sets[:1]):
        return registry.get_version(service, member, Kind.DATA_SET, sources.data_sets[0])
    data = gather(service, member, sources)
    first, *rest = data.projects.unique()
    more = f" and {len(rest)} more" if rest else ""
    return _keep(service, member, data, first[:_TITLE_LENGTH] + more)


def borrow_walls(service: Service, lender: Member, borrower: Member, title: str) -> Asset:
    """The lender's enriched models, with their authored and reviewed codes, as they are now."""
    try:
        lender.require(Role.CONTRIBUTOR, "lend its walls")
        data = gather(service, lender, Sources(own_models=True))
    except (BadInput, Forbidden) as error:
        raise type(error)(f"{title}: {error}") from None
    return _keep(service, borrower, data, title[:_TITLE_LENGTH])


def explore_kept(service: Service, member: Member, name: str, target: str | None) -> Exploration:
    member.require(Role.CONTRIBUTOR, "inspect walls")
    return _explore(service, registry.get_version(service, member, Kind.DATA_SET, name).id, target)


@lru_cache(maxsize=16)
def _explore(service: Service, asset_id: str, target: str | None) -> Exploration:
    return explore(DataSet.from_bytes(registry.read_content(service, asset_id)), target)


def _keep(service: Service, member: Member, data: DataSet, title: str) -> Asset:
    """Other walls get another name, since a colleague may be about to train on the first."""
    content, versions = data.to_bytes(), registry.list_versions(service, member, Kind.DATA_SET)
    sha256, in_use = hashlib.sha256(content).hexdigest(), registry.ids_in_use(versions)
    for version in versions:
        if version.sha256 == sha256 and version.id in in_use:
            return version
    title = re.sub(r"[^\w ()+&,-]+", " ", title).strip() or "walls"
    taken = {version.name for version in versions}
    names = (f"{title} ({number})" if number > 1 else title for number in count(1))
    name = next(name for name in names if name not in taken)
    return registry.add_version(service, member, Kind.DATA_SET, name, content, about(data))
