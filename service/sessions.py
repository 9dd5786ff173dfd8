"""Browser sessions. The browser holds a random key, and the Speckle token never leaves here."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update

from connector.speckle.sign_in import Grant, revoke
from models.errors import WytheError
from service.encryption import decrypt, encrypt
from service.runtime import Service
from service.tables import BrowserSession, now

LIFETIME = timedelta(days=7)
SWEPT_AT_ONCE = 5


@dataclass(frozen=True)
class Visit:
    key: str = field(repr=False)
    token: str = field(repr=False)
    notice: str | None


def new_key() -> str:
    return secrets.token_urlsafe(32)


def open_session(service: Service, grant: Grant) -> str:
    """Returns the key for the cookie."""
    key, settings = new_key(), service.settings
    row = BrowserSession(
        key_hash=_hash(key),
        token=encrypt(settings, grant.token),
        refresh_token=grant.refresh_token and encrypt(settings, grant.refresh_token),
        expires_at=now() + LIFETIME,
    )
    with service.transaction() as session:
        session.add(row)
    expired = select(BrowserSession.key_hash).where(BrowserSession.expires_at < now())
    _close(service, BrowserSession.key_hash.in_(expired.limit(SWEPT_AT_ONCE)))
    return key


def find_session(service: Service, key: str) -> Visit | None:
    with service.transaction() as session:
        row = session.get(BrowserSession, _hash(key))
    if row is None or row.expires_at < now():
        return None
    token = decrypt(service.settings, row.token)
    return Visit(key, token, row.notice) if token else None


def close_session(service: Service, key: str) -> None:
    _close(service, BrowserSession.key_hash == _hash(key))


def set_notice(service: Service, key: str, notice: str | None) -> None:
    with service.transaction() as session:
        session.execute(update(BrowserSession).filter_by(key_hash=_hash(key)).values(notice=notice))


def _close(service: Service, which: ColumnElement[bool]) -> None:
    ended = delete(BrowserSession).where(which)
    with service.transaction() as session:
        rows = session.execute(ended.returning(BrowserSession.token, BrowserSession.refresh_token))
        stored = rows.all()
    # An app's token would last for ever. A personal token is its owner's to revoke.
    for row in stored:
        token, refresh_token = (decrypt(service.settings, secret) for secret in row)
        if token and refresh_token:
            with suppress(WytheError):
                revoke(service.speckle, Grant(token, refresh_token))


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
