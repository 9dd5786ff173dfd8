"""Plain HTTP to a server under test, with none of Wythe's client in between."""

import gzip
import json
import secrets

import httpx

CREATE_VERSION = """mutation($i: CreateVersionInput!) { versionMutations { create(input: $i) {
    id referencedObject message sourceApplication parents totalChildrenCount createdAt } } }"""


def object_id():
    """Fresh each time, since a real server's replies depend on what other projects hold."""
    return secrets.token_hex(16)


def lines(reply):
    pairs = (line.split("\t", 1) for line in reply.text.split("\n") if line)
    return [(key, json.loads(text)) for key, text in pairs]


class Account:
    def __init__(self, http, token):
        self.http, self.token = http, token
        self.url = str(http.base_url).rstrip("/")

    def request(self, method, path, headers=None, **options):
        token = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.http.request(method, path, headers=token | (headers or {}), **options)

    def ask(self, query, **variables):
        return self.request("POST", "/graphql", json={"query": query, "variables": variables})

    def data(self, query, **variables):
        reply = self.ask(query, **variables).json()
        assert "errors" not in reply, reply
        return reply["data"]

    def error(self, query, **variables):
        """The code of an error that came, as most do, with status 200."""
        reply = self.ask(query, **variables)
        assert reply.status_code == 200, reply.text
        return reply.json()["errors"][0]["extensions"]["code"]

    @property
    def id(self):
        return self.data("{ activeUser { id } }")["activeUser"]["id"]

    def read(self, project, fields):
        return self.data(f'{{ project(id: "{project}") {{ {fields} }} }}')["project"]

    def upload(self, project, objects):
        text = objects if isinstance(objects, str) else json.dumps(objects)
        part = ("batch", gzip.compress(text.encode()), "application/gzip")
        return self.request("POST", f"/objects/{project}", files={"batch": part})

    def get_objects(self, project, ids):
        path, accept = f"/api/getobjects/{project}", {"Accept": "text/plain"}
        return self.request("POST", path, accept, data={"objects": json.dumps(ids)})

    def object_stream(self, project, ids, **mask):
        body = {"objectIds": ids} | ({"attributeMask": mask} if mask else {})
        return self.request("POST", f"/api/v2/projects/{project}/object-stream", json=body)

    def diff(self, project, ids):
        return self.request("POST", f"/api/diff/{project}", json={"objects": json.dumps(ids)})

    def create_model(self, project, name):
        query = "mutation($i: CreateModelInput!) { modelMutations { create(input: $i) { id } } }"
        reply = self.data(query, i={"projectId": project, "name": name})
        return reply["modelMutations"]["create"]["id"]

    def create_version(self, project, model, **details):
        root = object_id()
        self.upload(project, [{"id": root}])
        given = {"projectId": project, "modelId": model, "objectId": root} | details
        return self.data(CREATE_VERSION, i=given)["versionMutations"]["create"]


class SandboxLogin:
    """What people do in Speckle's web pages: here by the sandbox's own means."""

    def __init__(self, sandbox, first, second):
        self._sandbox, self._first, self._second = sandbox, first, second
        self.web_token = sandbox.add_token(first, ["apps:read", "apps:write"])

    def invite_second(self, project, role):
        self._sandbox.set_role(project, self._second, role)

    def make_token(self, scopes, project=None):
        return self._sandbox.add_token(self._first, scopes, project and [project])

    def consent(self, http, app, challenge):
        return http.get(f"/authn/verify/{app}/{challenge}", params={"user": self._second.id})

    def clean_up(self):
        """The sandbox ends with the test run."""


class RealLogin:
    """The same, by the calls that those pages make."""

    def __init__(self, first, second):
        self._first, self._second = first, second
        self.web_token = first.token
        self._tokens = []

    def invite_second(self, project, role):
        self._first.data(
            """mutation($p: ID!, $i: ProjectInviteCreateInput!) {
                projectMutations { invites { create(projectId: $p, input: $i) { id } } } }""",
            p=project,
            i={"userId": self._second.id, "role": f"stream:{role}"},
        )
        invite = self._second.data(f'{{ projectInvite(projectId: "{project}") {{ token }} }}')
        self._second.data(
            """mutation($i: ProjectInviteUseInput!) {
                projectMutations { invites { use(input: $i) } } }""",
            i={"projectId": project, "accept": True, **invite["projectInvite"]},
        )

    def make_token(self, scopes, project=None):
        details = {"name": "Wythe's contract tests", "scopes": scopes}
        if project:
            details["limitResources"] = [{"id": project, "type": "project"}]
        query = "mutation($t: ApiTokenCreateInput!) { apiTokenCreate(token: $t) }"
        self._tokens.append(self._first.data(query, t=details)["apiTokenCreate"])
        return self._tokens[-1]

    def consent(self, http, app, challenge):
        given = {"appId": app, "challenge": challenge, "token": self._second.token}
        return http.get("/auth/accesscode", params=given)

    def clean_up(self):
        while self._tokens:
            query = "mutation($t: String!) { apiTokenRevoke(token: $t) }"
            self._first.data(query, t=self._tokens.pop())


class Server:
    """Two users with personal tokens. The first owns every project."""

    def __init__(self, url, token, token_2):
        self.url = url.rstrip("/")
        self.http = httpx.Client(base_url=self.url, timeout=60)
        self.owner, self.other = self.account(token), self.account(token_2)
        self.login = None
        self._projects = []

    def account(self, token):
        return Account(self.http, token)

    def create_project(self, visibility="PRIVATE"):
        query = "mutation($i: ProjectCreateInput) { projectMutations { create(input: $i) { id } } }"
        reply = self.owner.data(query, i={"name": "Wythe contract", "visibility": visibility})
        self._projects.append(reply["projectMutations"]["create"]["id"])
        return self._projects[-1]

    def clean_up(self):
        while self._projects:
            query = "mutation($p: String!) { projectMutations { delete(id: $p) } }"
            self.owner.ask(query, p=self._projects.pop())
        if self.login:
            self.login.clean_up()
