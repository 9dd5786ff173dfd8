"""What a page asks for in order to know its visitor. No page reads a project without one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from api.callers import TheDoor, TheService
from api.pages.cookies import SESSION, form_proof, read_cookie
from api.pages.rendering import redirect, render
from connector.speckle.people import Person, Role
from models.errors import NotSignedIn
from service.access import Member
from service.runtime import Service
from service.sessions import Visit, find_session, set_notice


@dataclass(frozen=True)
class Visitor:
    request: Request
    service: Service
    visit: Visit
    person: Person

    def page(self, template: str, /, **values: Any) -> Response:
        # A page that refreshes a part of itself must leave the notice for the one that is opened.
        notice = None if "wythe-script" in self.request.headers else self.visit.notice
        if notice:
            set_notice(self.service, self.visit.key, None)
        common: dict[str, Any] = {
            "person": self.person,
            "proof": form_proof(self.visit.key),
            "notice": notice,
        }
        return render(self.request, template, **common | values)

    def go(self, path: str, notice: str | None = None) -> Response:
        """The answer to a form."""
        if notice:
            set_notice(self.service, self.visit.key, notice)
        return redirect(self.request, path)


@dataclass(frozen=True)
class InProject(Visitor):
    member: Member
    project_name: str

    @property
    def base(self) -> str:
        return f"/projects/{self.member.project_id}"

    def page(self, template: str, /, **values: Any) -> Response:
        common = {
            "base": self.base,
            "project_id": self.member.project_id,
            "project_name": self.project_name,
            "role": self.member.role.name.lower(),
            "may_contribute": self.member.role >= Role.CONTRIBUTOR,
            "may_manage": self.member.role is Role.OWNER,
        }
        return super().page(template, **common | values)


def find_visitor(request: Request, service: TheService, door: TheDoor) -> Visitor:
    visit = find_session(service, read_cookie(request, SESSION))
    if visit is None:
        raise NotSignedIn("You are no longer signed in. Reload the page to sign in.")
    request.state.visitor = Visitor(request, service, visit, door.person(visit.token))
    visitor: Visitor = request.state.visitor  # kept there for the page that shows an error
    return visitor


SignedIn = Annotated[Visitor, Depends(find_visitor)]


def _in_project(role: Role) -> Callable[..., InProject]:
    def in_project(project: str, door: TheDoor, visitor: SignedIn) -> InProject:
        member = door.member(visitor.visit.token, project)
        name = door.projects(visitor.visit.token).get(project, "Project")
        here = InProject(**vars(visitor), member=member, project_name=name)
        visitor.request.state.visitor = here
        member.require(role, "do this")
        return here

    return in_project


# For pages with {project} in their path.
AsReviewer = Annotated[InProject, Depends(_in_project(Role.REVIEWER))]
AsContributor = Annotated[InProject, Depends(_in_project(Role.CONTRIBUTOR))]
AsOwner = Annotated[InProject, Depends(_in_project(Role.OWNER))]
