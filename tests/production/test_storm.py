"""200 commits while everything that can go wrong does, against a calm run of the same commits."""

import io
import itertools
import re
import signal

import orjson
import pyarrow.parquet as pq
import pytest

from connector.sandbox.as_bundle import write_bundle
from connector.sandbox.as_graph import graph_objects
from connector.sandbox.building import generate, revise
from tests.production.deployment import PATIENCE_S
from tests.service.fixtures import until

PROJECTS, COMMITS = 10, 20
DEATHS = ("pulling", "classifying", "estimating", "publishing", "uploaded", "checked", "created")
CREATE = "versionMutations"


@pytest.fixture
def history(tmp_path):
    """One building's versions, each as a graph and as a bundle."""
    versions, building = [], generate(walls=20)
    for number in range(COMMITS):
        folder = tmp_path / f"bundle-{number}"
        folder.mkdir()
        write_bundle(building, folder, "version")
        files = {path.name.partition(".")[2]: path.read_bytes() for path in folder.iterdir()}
        versions.append((list(graph_objects(building)), files))
        building = revise(building)
    return versions


class Architect:
    """Commits the history to a watched project, changing format as a connector's update would."""

    def __init__(self, deployment, history, first_format):
        self.team, self.sandbox = deployment.team, deployment.team.sandbox
        self.project = self.team.add_project("House")
        self.model = self.sandbox.add_model(self.project, "architecture")
        deployment.watch(self.project, rates=deployment.api.add_rates(self.project))
        self.commits, self._history, self._first_format = [], history, first_format

    def commit(self):
        objects, content = self._history[len(self.commits)]
        if (self._first_format + (len(self.commits) >= COMMITS // 2)) % 2 == 0:
            self.sandbox.add_objects(self.project, objects)
            content = objects[-1]["id"]
        self.commits.append(self.sandbox.add_version(self.project, self.model, content))

    def results(self, jobs):
        """What was published, without the ids that differ from run to run."""
        enriched = self.team.enriched(project=self.project)
        ours = [job for job in jobs if job.project_id == self.project]
        sources = {job.version_id: job.source_version_id for job in ours}
        assert [sources.get(version.id) for version in enriched] == self.commits
        ids = "|".join([*self.commits, *(job.id for job in ours)])
        return [re.sub(ids, "ID", f"{one.message} {self._content(one)}") for one in enriched]

    def _content(self, version):
        if version.files:
            tables = sorted(name for name in version.files if name.endswith(".parquet"))
            return [pq.read_table(io.BytesIO(version.files[name])).to_pydict() for name in tables]
        objects = self.sandbox.state.projects[self.project].objects
        root = orjson.loads(objects[version.referenced_object])
        return root | {"id": None}, [objects[child] for child in sorted(root["__closure"])]


def trouble_speckle(faults, turn):
    """More failures in a row than one call retries, so that they reach the job table."""
    for request in [
        ("getobjects|object-stream", "GET /storage"),
        (r"model\(id", "PUT /storage"),
        ("POST /objects|/api/diff", "uploads/sign"),
    ][turn % 3]:
        faults.fail(request, (429, 502)[turn % 2], times=4)
    faults.cut("getobjects|object-stream", skip=1)
    faults.cut("GET /storage", skip=3)
    faults.fail(CREATE, 502, after=True)
    faults.fail(CREATE, (429, 502)[turn % 2])
    faults.fail("uploads/complete", 502, after=turn != 1)


def test_every_commit_is_published_once_in_order_and_as_in_a_calm_run(
    deployment, team, history, postgresql, redis
):
    # Chance can lead many mishaps to one job; the limits have tests of their own.
    deployment.settings |= {"lease_s": 10, "poll_s": 2, "max_crashes": 20, "max_setbacks": 40}
    sandbox, api = team.sandbox, deployment.serve()
    steady = deployment.worker()
    calm = [Architect(deployment, history, first_format) for first_format in (0, 1)]
    for _, architect in itertools.product(history, calm):
        architect.commit()
    deployment.settled(2 * COMMITS)

    architects = [Architect(deployment, history, number) for number in range(PROJECTS)]
    for turn in range(COMMITS // 2):
        death = DEATHS[turn % len(DEATHS)] if turn < len(DEATHS) else "created"
        doomed = deployment.doomed_worker("die", death).ready()
        trouble_speckle(sandbox.faults, turn)
        sandbox.webhooks.copies = (2, 1, 0)[turn % 3]
        sandbox.webhooks.hold()
        for architect in architects * 2:
            architect.commit()
        sandbox.webhooks.release(newest_first=True)
        assert doomed.ended() == -signal.SIGKILL, doomed.log
        if turn in (1, 7):
            redis.flush()
        for server in {3: [redis], 5: [postgresql], 8: [redis, postgresql]}.get(turn, ()):
            server.crash()
            until(lambda: not all(deployment.readiness().values()), "the alarm")
            server.start()

    second = deployment.worker()
    jobs = deployment.settled((PROJECTS + 2) * COMMITS)
    assert [job.message for job in jobs if job.state != "succeeded"] == []
    assert sum(job.crashes for job in jobs) >= COMMITS // 2
    assert sum(job.setbacks for job in jobs) > 0
    expected = [architect.results(jobs) for architect in calm]
    assert "DKK" in expected[0][0]
    for number, architect in enumerate(architects):
        assert architect.results(jobs) == expected[number % 2]
    until(lambda: all(deployment.readiness().values()), "readiness", PATIENCE_S)
    assert [process.poll() for process in (api, steady, second)] == [None] * 3
