"""Setting the demo up, and playing the architect who publishes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from api.server import listen, serving
from connector.sandbox.building import DEMO_RATES, Building
from connector.sandbox.publishing import publish
from connector.sandbox.server import Sandbox
from connector.sandbox.state import User
from connector.speckle.projects import Version
from models.errors import WytheError
from service.access import Door, Member
from service.jobs import list_jobs
from service.rate_books import import_rate_book
from service.runtime import Service
from service.settings import Settings
from service.tables import UNFINISHED, Job, State, Watch
from service.watches import start_watch

MODEL = "architecture"
PATIENCE_S = 120


@dataclass(frozen=True)
class Stage:
    url: str
    sandbox: Sandbox
    service: Service
    user: User
    member: Member
    watch: Watch

    @property
    def entrance(self) -> str:
        """The ordinary sign-in with Speckle, to which the sandbox consents without asking."""
        model = f"/projects/{self.watch.project_id}/models/{self.watch.model_id}"
        return f"{self.url}/sign-in/speckle?next={model}"

    def publish(self, model: str, building: Building) -> Version:
        speckle = self.service.speckle.as_user(self.user.token)
        return publish(speckle, self.member.project_id, model, building)

    def commit(self, building: Building) -> Job:
        """Publish a version, and wait for the job that its webhook starts."""
        version, project_id = self.publish(MODEL, building), self.member.project_id
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            jobs, _ = list_jobs(self.service, [project_id], source_version_id=version.id)
            if jobs and jobs[0].state == State.SUCCEEDED:
                return jobs[0]
            if jobs and jobs[0].state not in UNFINISHED:
                raise WytheError(f"The demo's job {jobs[0].state}: {jobs[0].message}")
            time.sleep(0.02)
        raise WytheError(f"The demo's job did not end within {PATIENCE_S} s.")


@contextmanager
def set_stage(port: int) -> Iterator[Stage]:
    with ExitStack() as running:
        listener = running.enter_context(listen("127.0.0.1", port))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        home = running.enter_context(
            TemporaryDirectory(prefix="wythe-demo-", ignore_cleanup_errors=True)
        )
        sandbox = running.enter_context(Sandbox())
        user, account = sandbox.add_user("Demo user"), sandbox.add_user("Wythe")
        project_id = sandbox.add_project(user, "Demo office building")
        sandbox.set_role(project_id, account, "contributor")
        app = sandbox.add_app(f"{url}/auth/callback")
        sandbox.state.signed_in = user
        # Not read from the environment: the demo must never touch a real server or database.
        settings = Settings.model_construct(
            speckle_url=sandbox.url,
            speckle_token=SecretStr(account.token),
            speckle_app_id=app.id,
            speckle_app_secret=SecretStr(app.secret),
            home=Path(home),
            public_url=url,
            settle_s=5,
        )
        service = running.enter_context(Service(settings))
        running.enter_context(serving(service, listener))

        member = Door(service).member(user.token, project_id)
        rates = import_rate_book(service, member, DEMO_RATES, "invented demo rates")
        model_id = sandbox.add_model(project_id, MODEL)
        watch = start_watch(service, member, model_id, {"rates": rates.name}).watch
        yield Stage(url, sandbox, service, user, member, watch)
