"""A project's one webhook, and its secret."""

import secrets
from contextlib import suppress

from sqlalchemy import select, update

from connector.speckle.client import Speckle
from connector.speckle.people import Role
from connector.speckle.webhooks import delete_hook, register_hook
from models.errors import Forbidden, WytheError
from service.access import Member
from service.encryption import decrypt, encrypt
from service.runtime import Service
from service.tables import Project, Watch


def hook_url(service: Service, project_id: str) -> str | None:
    public_url = service.settings.public_url
    return public_url and f"{public_url}/webhooks/speckle/{project_id}"


def has_hook(service: Service, project: Project) -> bool:
    """Whether Speckle was given the present address, and a secret that can still be read."""
    is_here = project.hook_url and hook_url(service, project.id) in (None, project.hook_url)
    return bool(is_here and decrypt(service.settings, project.hook_secret))


def ensure_hook(service: Service, member: Member) -> str | None:
    """Register the hook where that is possible. If the project is left without, say why."""
    url = hook_url(service, member.project_id)
    with service.transaction() as session:
        project = session.get_one(Project, member.project_id)
    reason = "WYTHE_PUBLIC_URL is not set, so Speckle cannot reach Wythe."
    if url:
        try:
            _register(service, _as_owner(service, member), project, url)
        except Forbidden:
            reason = "Only an owner of the project can register a webhook."
        except WytheError as error:
            reason = f"The webhook could not be registered. {error}"
        else:
            return None
    return None if has_hook(service, project) else reason


def drop_unused_hook(service: Service, member: Member) -> None:
    """After the project's last watch. One that cannot be deleted stays, and starts no job."""
    with service.transaction() as session:
        project = session.get_one(Project, member.project_id)
        in_use = session.scalar(select(Watch.id).filter_by(project_id=project.id).limit(1))
    if in_use or not project.hook_url:
        return
    with suppress(WytheError):
        delete_hook(_as_owner(service, member), project.id, project.hook_url)
        with service.transaction() as session:
            session.execute(update(Project).filter_by(id=project.id).values(hook_url=None))


def _as_owner(service: Service, member: Member) -> Speckle:
    """Speckle lets only owners manage webhooks. Wythe's own account may be one."""
    return (member.speckle if member.role is Role.OWNER else None) or service.speckle


def _register(service: Service, speckle: Speckle, project: Project, url: str) -> None:
    with service.transaction() as session:
        if not decrypt(service.settings, project.hook_secret):
            # Of two who get here at once, the first one's secret stands.
            unchanged = update(Project).filter_by(id=project.id, hook_secret=project.hook_secret)
            fresh = encrypt(service.settings, secrets.token_urlsafe(32))
            session.execute(unchanged.values(hook_secret=fresh, hook_url=None))
        stored = session.get_one(Project, project.id).hook_secret
    register_hook(speckle, project.id, url, decrypt(service.settings, stored) or "")
    with service.transaction() as session:
        session.execute(update(Project).filter_by(id=project.id).values(hook_url=url))
