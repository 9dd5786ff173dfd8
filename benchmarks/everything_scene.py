"""What benchmarks.everything works on: a project that holds some of everything, in two sizes."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr
from sqlalchemy import select

from benchmarks.pages import copy_into_the_past
from connector.files.las import write_las
from connector.sandbox.as_bundle import write_bundle
from connector.sandbox.building import generate, revise
from connector.sandbox.publishing import publish
from connector.sandbox.server import Sandbox
from connector.sandbox.wall_types import GABLE
from connector.speckle.addresses import Address
from connector.speckle.source import pull
from models.classification.decisions import Decision
from models.errors import Conflict
from models.scanning.scanner import PRESETS, VirtualScan
from service import (
    classifiers,
    code_lists,
    decisions,
    files,
    forecasts,
    histories,
    jobs,
    registry,
    scans,
    training,
)
from service.access import operator
from service.backups import back_up
from service.data_sets import Sources, store_data_set
from service.enrichments import request_enrichment
from service.leases import later
from service.rate_books import import_rate_book
from service.runtime import Service
from service.settings import Settings
from service.tables import UNFINISHED, Job, State
from service.watches import start_watch
from tests import inputs
from workers.runner import see_through

SEED = 8_151  # used nowhere else
MODEL = "architecture"
NAME = "office"  # of one thing of each kind, which has two versions


@dataclass(frozen=True)
class Size:
    walls: int
    versions: int
    price_items: int
    codes: int
    finished_projects: int
    ifc_walls: int
    scanned_walls: int


SIZES = {
    "small": Size(300, 2, 11, 10, 30, 100, 12),
    "large": Size(40_000, 200, 8_000, 2_000, 300, 1_000, 40),
}


@dataclass
class Scene:
    """`values` fill the {places} of commands and requests. The files are in the working folder."""

    size: Size
    sandbox: Sandbox
    service: Service
    token: str
    values: dict
    _numbers: count = field(default_factory=count)

    @property
    def member(self):
        return operator(self.values["project"])

    def upload(self, name):
        with Path(name).open("rb") as content:
            return files.store_file(self.service, self.member, name, content).id

    def finish(self, job):
        job = see_through(self.service, job, lambda _: None)
        if job.state != State.SUCCEEDED:
            raise SystemExit(f"A job of the kind {job.kind} {job.state}: {job.message}")
        return job

    def cancel_jobs(self):
        with self.service.transaction() as session:
            unfinished = session.scalars(select(Job).where(Job.state.in_(UNFINISHED))).all()
        for job in unfinished:
            with suppress(Conflict):  # it has ended meanwhile
                jobs.cancel_job(self.service, operator(job.project_id), job.id)

    # Each of the following prepares one call, and gives the values that it needs.

    def new_name(self):
        return {"name": f"new {next(self._numbers)}"}

    def spare(self, kind):
        """Two versions that nothing else needs."""
        name = self.new_name()["name"]
        for number in (1, 2):
            version = registry.get_version(self.service, self.member, kind, NAME, number)
            content = registry.read_content(self.service, version.id)
            registry.add_version(self.service, self.member, kind, name, content, version.facts)
        return {"name": name}

    def spare_file(self):
        return {"file_id": self.upload("walls.csv")}

    def waiting_job(self):
        request = classifiers.Prediction(file_id=self.values["walls"], format="csv")
        job = classifiers.start_prediction(self.service, self.member, request)
        with self.service.transaction() as session:
            session.get_one(Job, job.id).due_at = later(3600)
        return {"job_id": job.id}

    def cancelled_job(self):
        made = self.waiting_job()
        self.cancel_jobs()
        return made

    def new_model(self):
        """With the same content as the latest version."""
        project, name = self.values["project"], self.new_name()["name"]
        model = self.sandbox.add_model(project, name)
        self.sandbox.add_version(project, model, self.values["bundle"])
        return {"model_id": model, "url": self.sandbox.model_url(project, model)}

    def new_watch(self):
        model = self.sandbox.add_model(self.values["project"], self.new_name()["name"])
        watch = start_watch(self.service, self.member, model, {}).watch
        url = self.sandbox.model_url(watch.project_id, model)
        return {"model_id": model, "url": url, "watch_id": watch.id}

    def backup(self):
        name = self.new_name()["name"]
        back_up(self.service, Path(f"{name}.gz"))
        return {"name": name, "home": f"home for {name}"}

    def last_step(self):
        step = decisions.last_steps(self.service, self.member, "bim7aa").get(GABLE.name)
        return {"step": step.step if step else 0}

    def decision(self):
        made = Decision(GABLE.name, "exclude", reason=self.new_name()["name"])
        decisions.record(self.service, self.member, "bim7aa", [(made, self.last_step()["step"])])
        return self.last_step()


@contextmanager
def set_scene(size):
    with Sandbox() as sandbox, TemporaryDirectory() as folder, chdir(folder):
        user = sandbox.add_user("Owner")
        settings = Settings.model_construct(
            speckle_url=sandbox.url,
            speckle_token=SecretStr(user.token),
            home=Path(folder, "home"),
            settle_s=3600,
        )
        values = {key: sandbox.add_project(user, key) for key in ("project", "other_project")}
        values |= {"name": NAME, "number": 2, "type_name": GABLE.name}
        with Service(settings) as service:
            scene = Scene(size, sandbox, service, user.token, values)
            with ProcessPoolExecutor(2, get_context("spawn")) as pool:
                bundles = pool.map(partial(_write_version, size.walls), ("walls", "revised"))
                _write_files(size)
            values |= {path.stem: scene.upload(path.name) for path in Path().glob("*.*")}
            _store_versions(scene)
            _enrich(scene, bundles)
            _scan(scene)
            yield scene


def _write_version(walls, name):
    """Writes its schedule, and gives the files of its bundle."""
    building = generate(walls, SEED)
    building = revise(building, 0.01) if name == "revised" else building
    inputs.write_schedule(Path(f"{name}.csv"), building)
    with TemporaryDirectory() as folder:
        write_bundle(building, Path(folder), name)
        return {path.name.partition(".")[2]: path.read_bytes() for path in Path(folder).iterdir()}


def _write_files(size):
    inputs.write_ifc(Path("building.ifc"), generate(size.ifc_walls, SEED))
    for number, suffix in enumerate(("", "2")):
        inputs.write_rates(Path(f"rates{suffix}.csv"), size.price_items, uplift=number)
        inputs.write_code_list(Path(f"codes{suffix}.csv"), size.codes + number)
        inputs.write_projects(Path(f"projects{suffix}.csv"), size.finished_projects, SEED + number)
    inputs.write_abbreviations(Path("abbreviations.csv"))


def _store_versions(scene):
    values, where = scene.values, (scene.service, scene.member)
    for suffix, walls, meaning in (("", "walls", "concrete"), ("2", "revised", "brick")):
        import_rate_book(*where, Path(f"rates{suffix}.csv"), NAME)
        code_lists.import_code_list(*where, Path(f"codes{suffix}.csv"), NAME)
        code_lists.set_abbreviations(*where, {"VBE": meaning})
        store_data_set(*where, NAME, Sources(file_ids=[values[walls]]))
        request = training.Training(name=NAME, data_sets=[NAME])
        values["training_job"] = scene.finish(training.start_training(*where, request)).id
        source = histories.HistorySource(file_id=values[f"projects{suffix}"])
        histories.import_history(*where, NAME, source)
        request = forecasts.ForecasterTraining(name=NAME, history=NAME, rolling_from=2022)
        values["forecaster_job"] = scene.finish(forecasts.start_training(*where, request)).id


def _enrich(scene, bundles):
    """Two versions go through the real job. The earlier estimates are copies of those, in turn."""
    service, member, project = scene.service, scene.member, scene.values["project"]
    model = scene.sandbox.add_model(project, MODEL)
    for bundle in bundles:
        scene.sandbox.add_version(project, model, bundle)
        job = request_enrichment(service, member, Address(project, model), {"rates": NAME})
        job = scene.finish(job)
        copy_into_the_past(service, job, scene.size.versions // 2 - 1)
    watch = start_watch(service, member, model, {"rates": NAME}).watch
    url = scene.sandbox.model_url(project, model)
    scene.values |= {"model_id": model, "url": url, "watch_id": watch.id}
    scene.values |= {"job_id": job.id, "estimate": job.id, "bundle": bundle}


def _scan(scene):
    service, member, project = scene.service, scene.member, scene.values["project"]
    building = generate(scene.size.scanned_walls, SEED)
    version = publish(service.speckle, project, "scanned", building)
    url = scene.sandbox.model_url(project, version.model_id)
    with closing(pull(service.speckle, version, service.settings.cache)) as source:
        scan = VirtualScan(list(source.meshes()), PRESETS["rough"], seed=SEED)
    write_las(Path("cloud.laz"), scan.stations, scan.sweeps())
    check = scans.CheckScan(file_id=scene.upload("cloud.laz"), url=url, dry_run=True)
    job = scene.finish(scans.start_check(service, member, check))
    scene.values |= {"scanned_model": version.model_id, "scanned_url": url}
    scene.values |= {"cloud": check.file_id, "scan_job": job.id}
