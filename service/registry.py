"""Named, numbered, immutable versions of what a project keeps, and which one is in use."""

import hashlib
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from connector.speckle.people import Role
from models.errors import BadInput, Conflict, NotFound
from service.access import Member
from service.database import insert_unless_there
from service.reruns import rerun, watches_of
from service.runtime import Service
from service.tables import Asset, Watch, new_id, now

LONGEST_NAME = 100


class Kind(StrEnum):
    """The values are also the keys under which a watch's choices name what it uses."""

    RATE_BOOK = "rates"
    CLASSIFIER = "classifier"
    FORECASTER = "forecaster"
    CODE_LIST = "system"
    ABBREVIATIONS = "abbreviations"
    DATA_SET = "data_set"
    HISTORY = "history"

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", " ")


# Issued estimates rest on these, so deleting one only hides it.
KEPT_FOR_ESTIMATES = (Kind.RATE_BOOK, Kind.CODE_LIST)


def check_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or set(name) & set("/\\"):
        raise BadInput(f"A name has 1 to {LONGEST_NAME} characters, and no slash.")
    if name in (".", ".."):  # a browser would take it out of an address
        raise BadInput("A name needs more than dots.")
    return name


def add_version(
    service: Service,
    member: Member,
    kind: Kind,
    name: str,
    content: bytes,
    facts: Mapping[str, Any],
    *,
    promote: bool = True,
) -> Asset:
    """Content that the name has had before gives that version again, not a new one."""
    member.require(Role.CONTRIBUTOR, f"add a {kind.noun}")
    identity = {"project_id": member.project_id, "kind": kind, "name": check_name(name)}
    sha256, asset_id = hashlib.sha256(content).hexdigest(), new_id()
    with service.transaction() as session:
        same = select(Asset).filter_by(**identity, sha256=sha256, deleted_at=None)
        if asset := session.scalar(same.limit(1)):
            if promote:
                _promote(session, asset)
            return asset
        last = select(func.coalesce(func.max(Asset.number), 0)).filter_by(**identity)
        while not insert_unless_there(
            session,
            Asset,
            **identity,
            id=asset_id,
            number=session.scalars(last).one() + 1,
            facts=dict(facts),
            content=content,
            sha256=sha256,
            created_by=member.person.name,
        ):
            continue  # someone else took that number
        asset = session.get_one(Asset, asset_id)
        if promote:
            _promote(session, asset)
        return asset


def list_versions(
    service: Service, member: Member, kind: Kind, name: str | None = None
) -> Sequence[Asset]:
    query = _versions(member.project_id, kind).order_by(Asset.name, Asset.number.desc())
    with service.transaction() as session:
        return session.scalars(query.filter_by(name=name) if name else query).all()


def ids_in_use(versions: Sequence[Asset]) -> set[str]:
    promoted = sorted((one.promoted_at, one.name, one.id) for one in versions if one.promoted_at)
    return set({name: asset_id for _, name, asset_id in promoted}.values())


def in_use(session: Session, project_id: str, kind: Kind, name: str) -> Asset | None:
    promoted = (
        _versions(project_id, kind).filter_by(name=name).where(Asset.promoted_at.is_not(None))
    )
    return session.scalar(promoted.order_by(Asset.promoted_at.desc()).limit(1))


def get_version(
    service: Service, member: Member, kind: Kind, name: str, number: int | None = None
) -> Asset:
    """Without a number, the version in use."""
    with service.transaction() as session:
        if number is None:
            asset = in_use(session, member.project_id, kind, name)
        else:
            versions = session.scalars(_versions(member.project_id, kind).filter_by(name=name))
            asset = next((version for version in versions if version.number == number), None)
    if asset is None:
        which = "" if number is None else f" with a version {number}"
        raise NotFound(f"There is no {kind.noun} named '{name}'{which} here.")
    return asset


def read_content(service: Service, asset_id: str) -> bytes:
    with service.transaction() as session:
        asset = session.get_one(Asset, asset_id)
        if hashlib.sha256(asset.content).hexdigest() != asset.sha256:
            raise Conflict(f"{asset.title} has been deleted, or is damaged.")
        return asset.content


def promote(service: Service, member: Member, kind: Kind, name: str, number: int) -> Asset:
    member.require(Role.CONTRIBUTOR, f"promote a {kind.noun}")
    asset = get_version(service, member, kind, name, number)
    with service.transaction() as session:
        _promote(session, asset)
    return asset


def roll_back(service: Service, member: Member, kind: Kind, name: str) -> Asset:
    """Go back to the version that was in use before this one, and return it."""
    member.require(Role.CONTRIBUTOR, f"roll back a {kind.noun}")
    current = get_version(service, member, kind, name)
    with service.transaction() as session:
        _set_promotion(session, current, promoted=False)
        if earlier := in_use(session, member.project_id, kind, name):
            return earlier
        raise Conflict(f"No version of '{name}' was in use before v{current.number}.")


def delete(
    service: Service, member: Member, kind: Kind, name: str, number: int | None = None
) -> None:
    """One version, or without a number all of them."""
    member.require(Role.OWNER, f"delete a {kind.noun}")
    versions = list_versions(service, member, kind, name)
    doomed = [version.id for version in versions if number in (None, version.number)]
    if not doomed:
        raise NotFound(f"There is no such version of a {kind.noun} named '{name}' here.")
    erased = {} if kind in KEPT_FOR_ESTIMATES else {"content": b""}
    with service.transaction() as session:
        users = _users(session, member.project_id, kind, name)
        if users and kind is not Kind.ABBREVIATIONS and ids_in_use(versions) & set(doomed):
            raise Conflict(f"The watch on '{users[0].model_name}' uses it. Change that first.")
        session.execute(
            update(Asset).where(Asset.id.in_(doomed)).values(deleted_at=now(), **erased)
        )


def lend(service: Service, lender: Member, borrower: Member, kind: Kind, name: str) -> Asset:
    """Copy the version in use to another project, where it then lives on its own."""
    lender.require(Role.CONTRIBUTOR, f"lend a {kind.noun}")
    asset = get_version(service, lender, kind, name)
    return add_version(service, borrower, kind, name, read_content(service, asset.id), asset.facts)


def _versions(project_id: str, kind: Kind) -> Select[Asset]:
    return select(Asset).filter_by(project_id=project_id, kind=kind, deleted_at=None)


def _users(session: Session, project_id: str, kind: str, name: str) -> list[Watch]:
    watches = watches_of(session, project_id)
    return [one for one in watches if kind == Kind.ABBREVIATIONS or one.choices.get(kind) == name]


def _promote(session: Session, asset: Asset) -> None:
    current = in_use(session, asset.project_id, Kind(asset.kind), asset.name)
    if current is None or current.id != asset.id:
        _set_promotion(session, asset, promoted=True)


def _set_promotion(session: Session, asset: Asset, *, promoted: bool) -> None:
    asset.promoted_at = now() if promoted else None
    session.execute(update(Asset).filter_by(id=asset.id).values(promoted_at=asset.promoted_at))
    for watch in _users(session, asset.project_id, asset.kind, asset.name):
        rerun(session, watch)
