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


def server_name(speckle: Speckle) -> str:
    """Asked without the token, so that a wrong address and a wrong token can be told apart."""
    server = speckle.graphql("{ serverInfo { name version } }", anonymous=True)["serverInfo"]
    return f"{server['name']} at {speckle.url}, version {server['version']}."


def check_scopes(speckle: Speckle) -> None:
    """Speckle lists no token's scopes, and `canPublish` ignores them, so each is tried."""
    speckle.graphql("mutation { modelMutations { __typename } }")  # changes nothing
    listed = speckle.graphql("{ activeUser { projects(limit: 25) { items { id visibility } } } }")
    projects = listed["activeUser"]["projects"]["items"]
    # Only a project that is not public needs streams:read.
    if closed := next((one for one in projects if one["visibility"] != "PUBLIC"), None):
        speckle.graphql("query($id: String!) { project(id: $id) { id } }", {"id": closed["id"]})
