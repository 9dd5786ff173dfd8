"""A Speckle server in memory, on loopback, for the demo and the tests.

It has the real one's quirks, so that what works here works there. `tests/contract` holds both to
the same behaviour.
"""

import socket
import threading
from collections.abc import Iterable, Mapping
from datetime import datetime
from json import JSONDecodeError
from typing import Any, Self

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from connector.sandbox import browser, bundles, changes, graph_api, objects, storage
from connector.sandbox.access import ROLES, Caller, Refusal
from connector.sandbox.faults import Faults
from connector.sandbox.state import (
    PERSONAL_SCOPES,
    App,
    Grant,
    Model,
    Project,
    State,
    User,
    Version,
    timestamp,
)
from connector.sandbox.webhooks import Courier


class Sandbox:
    """Use it as a context manager. With `bundles=False` it is like the open-source server."""

    def __init__(self, *, bundles: bool = True) -> None:
        # It listens from here on, so a request made before the server's thread runs just waits.
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.state = State(self.url, bundles)
        self.faults = Faults()
        self.webhooks = Courier(self.state)
        self._app = _application(self.state)
        config = uvicorn.Config(
            self.faults.around(self._authenticate),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            proxy_headers=False,
            timeout_keep_alive=600,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), name="sandbox", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.faults.clear()
        self.webhooks.hold()
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()

    async def _authenticate(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = Headers(scope=scope).get("authorization", "").removeprefix("Bearer").strip()
        grant = self.state.tokens.get(token) if token else Grant()
        if grant is None:
            await JSONResponse({"error": "Your token is not valid."}, 403)(scope, receive, send)
            return
        scope["state"] = {"caller": Caller(self.state, self.webhooks, grant)}
        await self._app(scope, receive, send)

    def add_user(self, name: str) -> User:
        """A user whose `token` has the scopes of a full personal token."""
        user = User(name=name)
        user.token = self.add_token(user)
        self.state.users[user.id] = user
        return user

    def add_token(
        self,
        user: User,
        scopes: Iterable[str] = PERSONAL_SCOPES,
        projects: Iterable[str] | None = None,
    ) -> str:
        return self.state.issue_token(user, scopes, projects)

    def revoke_token(self, token: str) -> None:
        del self.state.tokens[token]

    def add_app(self, redirect_url: str, scopes: Iterable[str] = PERSONAL_SCOPES) -> App:
        """Register a program for "Sign in with Speckle"."""
        app = App(name="Wythe", redirect_url=redirect_url, scopes=list(scopes))
        self.state.apps[app.id] = app
        return app

    def add_project(self, owner: User, name: str, public: bool = False) -> str:
        project = Project(name=name, visibility="PUBLIC" if public else "PRIVATE")
        return changes.create_project(self.state, owner, project).id

    def set_role(
        self, project_id: str, user: User, role: str | None, *, through_workspace: bool = False
    ) -> None:
        """Give `owner`, `contributor` or `reviewer`, or take the role away with None."""
        project = self.state.projects[project_id]
        roles = project.workspace_roles if through_workspace else project.roles
        if role is None:
            roles.pop(user.id, None)
        elif role.removeprefix("stream:") in ROLES:
            roles[user.id] = role.removeprefix("stream:")
        else:
            raise ValueError(f"{role!r} is not one of {ROLES}.")

    def model_url(self, project_id: str, model_id: str) -> str:
        return f"{self.url}/projects/{project_id}/models/{model_id}"

    def add_model(self, project_id: str, name: str) -> str:
        """The id of the model of that name, which the project's owner creates if need be."""
        project = self.state.projects[project_id]
        model = project.model_named(changes.normalised(name))
        if model is None:
            model = Model(project=project, name=name, author=self._owner(project))
            changes.create_model(self.webhooks, model)
        return model.id

    def delete_model(self, project_id: str, model_id: str) -> None:
        project = self.state.projects[project_id]
        changes.delete_model(self.webhooks, self._owner(project), project.models[model_id])

    def add_objects(self, project_id: str, contents: Iterable[Mapping[str, Any]]) -> None:
        storage.store(self.state.projects[project_id], orjson.dumps(list(contents)))

    def add_version(
        self,
        project_id: str,
        model_id: str,
        content: str | Mapping[str, bytes],
        *,
        message: str | None = None,
        application: str | None = None,
        created_at: datetime | None = None,
    ) -> str:
        """Publish as the project's owner: a root object's id, or a bundle's files by suffix."""
        project = self.state.projects[project_id]
        version = Version(
            model=project.models[model_id],
            author_user=self._owner(project),
            referenced_object=content if isinstance(content, str) else "",
            message=message,
            source_application=application,
            created_at=timestamp(created_at),
        )
        if not isinstance(content, str):
            bundles.fill(version, {f"{version.id}.{end}": file for end, file in content.items()})
        return changes.create_version(self.webhooks, version).id

    def delete_version(self, project_id: str, version_id: str) -> None:
        project = self.state.projects[project_id]
        changes.delete_version(self.webhooks, self._owner(project), project.versions[version_id])

    def versions(self, project_id: str, model_name: str) -> list[Version]:
        """A model's versions, newest first; none if there is no such model."""
        project = self.state.projects[project_id]
        model = project.model_named(model_name)
        return project.newest_versions(model) if model else []

    def _owner(self, project: Project) -> User:
        owners = [user_id for user_id, role in list(project.roles.items()) if role == "owner"]
        return self.state.users[owners[0]]


def _application(state: State) -> Starlette:
    routes = [*graph_api.routes, *objects.routes, *browser.routes, *browser.SignIn(state).routes]
    if state.bundles:
        routes += bundles.routes
    return Starlette(
        routes=routes, exception_handlers={Refusal: _refused, JSONDecodeError: _refused}
    )


async def _refused(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, error.status if isinstance(error, Refusal) else 400)
