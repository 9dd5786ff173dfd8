"""Who a token belongs to, and what Speckle lets them do in a project."""

from dataclasses import dataclass
from enum import IntEnum

from connector.speckle.client import Speckle
from models.errors import Forbidden, NotFound, NotSignedIn


class Role(IntEnum):
    REVIEWER = 1
    CONTRIBUTOR = 2
    OWNER = 3


@dataclass(frozen=True)
class Person:
    id: str
    name: str


def get_person(speckle: Speckle) -> Person:
    user = speckle.graphql("{ activeUser { id name } }")["activeUser"]
    if user is None:
        raise NotSignedIn("Speckle does not know whose token this is.")
    return Person(user["id"], user["name"])


def get_role(speckle: Speckle, project_id: str) -> Role | None:
    """None for anyone who is no member, even if they can view the project."""
    # `role` is null for access through a workspace, so the permissions decide.
    query = """query($project: String!) { project(id: $project) { role permissions {
        canReadSettings { authorized } canPublish { authorized } canReadWebhooks { authorized }
    } } }"""
    try:
        project = speckle.graphql(query, {"project": project_id})["project"]
    except (Forbidden, NotFound):
        return None
    may = {name for name, check in project["permissions"].items() if check["authorized"]}
    if not project["role"] and "canReadSettings" not in may:
        return None
    if "canReadWebhooks" in may:
        return Role.OWNER
    return Role.CONTRIBUTOR if "canPublish" in may else Role.REVIEWER
