"""Who may do what. Operations take a `Member`, and touch only that member's project."""

import time
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import func, select

from connector.speckle.addresses import is_id
from connector.speckle.client import Speckle
from connector.speckle.people import Person, Role, get_person, get_role
from connector.speckle.projects import list_projects
from models.errors import Forbidden, NotFound, NotSignedIn, Unavailable
from service.runtime import Service
from service.tables import INSTALLATION, Project

OPERATOR = Person("operator", "Operator")
NO_PROJECT = "There is no such project, or you are not a member of it."


@dataclass(frozen=True)
class Member:
    project_id: str
    person: Person
    role: Role
    speckle: Speckle | None = None  # as this person; None on the command line

    @property
    def is_operator(self) -> bool:
        return self.person is OPERATOR

    def require(self, role: Role, to: str) -> None:
        if self.role < role:
            who = "an owner" if role is Role.OWNER else "a contributor or an owner"
            raise Forbidden(f"Only {who} of the project may {to}.")


def operator(project_id: str = INSTALLATION) -> Member:
    """Whoever runs a command holds the database, and so may do everything in it."""
    return Member(project_id, OPERATOR, Role.OWNER)


class Door:
    """Asks Speckle about callers, and remembers its yes (never its no) for a short while."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._person = lru_cache(4096)(self._ask_person)
        self._role = lru_cache(16384)(self._ask_role)
        self._projects = lru_cache(1024)(self._ask_projects)

    def person(self, token: str) -> Person:
        if not (token and token.isascii() and token.isprintable() and " " not in token):
            raise NotSignedIn("Send your Speckle token as 'Authorization: Bearer TOKEN'.")
        return self._person(token, self._period())

    def member(self, token: str, project_id: str) -> Member:
        person = self.person(token)
        if not is_id(project_id):
            raise NotFound(NO_PROJECT)
        role = self._role(token, project_id, self._period())
        try:
            self._role(None, project_id, self._period())
        except NotFound:
            raise Forbidden(
                "Wythe's own Speckle account is not in this project. Add it as a contributor."
            ) from None
        except NotSignedIn:
            raise Unavailable(
                "Speckle does not accept Wythe's own token. Its operator must renew SPECKLE_TOKEN."
            ) from None
        return Member(project_id, person, role, self._speckle(token))

    def projects(self, token: str) -> dict[str, str]:
        """The names, by id, of the projects that both the caller and the service are in."""
        self.person(token)
        with self._service.transaction() as session:
            # Part of the key, so that a project shows from the moment it is set up.
            known = session.scalar(select(func.count()).select_from(Project))
        theirs, ours = (self._projects(one, self._period(), known) for one in (token, None))
        return {project_id: name for project_id, name in theirs.items() if project_id in ours}

    def _period(self) -> int:
        return int(time.monotonic() // self._service.settings.role_s)

    def _speckle(self, token: str | None) -> Speckle:
        return self._service.speckle.as_user(token) if token else self._service.speckle

    def _ask_person(self, token: str, period: int) -> Person:
        return get_person(self._speckle(token))

    def _ask_role(self, token: str | None, project_id: str, period: int) -> Role:
        if role := get_role(self._speckle(token), project_id):
            return role
        raise NotFound(NO_PROJECT)

    def _ask_projects(self, token: str | None, period: int, known: int | None) -> dict[str, str]:
        return list_projects(self._speckle(token))
