"""Setting a model up with a trial run and a watch, and the watch's settings."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Form, Response
from starlette.datastructures import FormData, UploadFile

from api.pages.forms import Fields
from api.pages.settings_form import read_settings
from api.pages.subject import ROUTE, OnModel, Subject
from api.pages.visitors import InProject
from connector.speckle.addresses import Address
from connector.speckle.people import Role
from models.classification import systems
from models.errors import BadInput, NotFound
from service import estimates, files, jobs, registry, watches
from service.choices import Choices
from service.code_lists import import_code_list
from service.enrichments import request_enrichment
from service.hooks import ensure_hook, has_hook
from service.rate_books import import_upload
from service.registry import Kind
from service.tables import Project, State, Watch

router = APIRouter(prefix=ROUTE)

UPLOADED = (Kind.CODE_LIST, Kind.RATE_BOOK)
CHOSEN = (*UPLOADED, Kind.CLASSIFIER)


@router.get("/setup")
def setup_page(model: OnModel, trial: str | None = None) -> Response:
    here = model.here
    here.member.require(Role.CONTRIBUTOR, "set a model up")
    if not trial and not model.watch and model.shown and model.shown.dry_run:
        trial = model.shown.id  # back from looking at its result, to watch with the same choices
    job = jobs.get_job(here.service, here.member, trial) if trial else None
    if job and (job.kind, job.model_id) != (jobs.ENRICH, model.id):
        raise NotFound(jobs.NO_JOB)
    choices = Choices(**model.watch.choices if model.watch else {})
    choices = choices.changed(job.request.get("changes", {}) if job else {})
    options, found = choice_options(here), None
    if job and job.state == State.SUCCEEDED:
        walls = estimates.open_estimate(here.service, here.member, job.id).walls
        found = _fitting(walls)
        if not choices.system and job.result["system"] in systems.NAMES:
            choices.system = job.result["system"]  # so that the watch keeps what the trial showed
    return model.page("setup.html", job=job, choices=choices, options=options, found=found)


@router.post("/trial")
def trial_run(model: OnModel, form: Fields) -> Response:
    here = model.here
    address = Address(here.member.project_id, model.id)
    watched, _ = watches.list_watches(here.service, [here.member.project_id])
    taken = {watch.choices[kind] or "" for watch in watched for kind in UPLOADED}
    chosen = _chosen(here, form, taken)
    job = request_enrichment(here.service, here.member, address, chosen, dry_run=True)
    return here.go(model.link("/setup", trial=job.id))


@router.post("/watch")
def start_watch(model: OnModel, form: Fields) -> Response:
    here = _manager(model)
    started = watches.start_watch(here.service, here.member, model.id, _chosen(here, form))
    polling = f" {started.polls_because} It polls instead." if started.polls_because else ""
    return here.go(model.link(), f"Wythe now watches {model.name}.{polling}")


@router.get("/settings")
def settings_page(model: OnModel) -> Response:
    service, member = model.here.service, model.here.member
    if model.watch is None:
        return model.page("model_empty.html", job=None)
    with service.transaction() as session:
        project = session.get_one(Project, member.project_id)
    choices = Choices(**model.watch.choices)
    return model.page(
        "settings.html",
        choices=choices,
        terms=choices.terms,
        options=choice_options(model.here),
        baseline=choices.baseline and estimates.get_estimate(service, member, choices.baseline),
        has_hook=has_hook(service, project),
        is_reachable=service.settings.public_url is not None,
        poll_s=service.settings.poll_s,
    )


@router.post("/settings")
def change_settings(model: OnModel, form: Fields) -> Response:
    here, watch = _manager(model), _watch(model)
    changes = read_settings(form)
    watches.change_watch(here.service, here.member, watch.id, changes | _chosen(here, form))
    return here.go(model.link(), "Saved. If anything is different, a new estimate follows.")


@router.post("/baseline")
def pin_baseline(model: OnModel, baseline: Annotated[str, Form(max_length=64)] = "") -> Response:
    here = _manager(model)
    watches.change_watch(
        here.service, here.member, _watch(model).id, {"baseline": baseline or None}
    )
    notice = "Pinned. Later estimates are measured against it." if baseline else "Unpinned."
    return here.go(model.link("/versions"), notice)


@router.post("/webhook")
def register_webhook(model: OnModel) -> Response:
    here = _manager(model)
    _watch(model)
    if reason := ensure_hook(here.service, here.member):
        raise BadInput(reason)
    return here.go(model.link("/settings"), "The webhook is registered.")


@router.post("/stop")
def stop_watch(model: OnModel) -> Response:
    here = model.here
    watches.stop_watch(here.service, here.member, _watch(model).id)
    return here.go(here.base, f"Wythe no longer watches {model.name}. Its estimates are kept.")


def _fitting(walls: pd.DataFrame) -> dict[str, Any]:
    """The system to propose, and how many walls have a code of it, if only in their type's name."""
    system = systems.fitting(walls)
    readable = [text for text in walls.authored_code.dropna().unique() if system.read(text)]
    in_name = walls.type_name.isin(list(systems.leading_codes(walls, system)))
    return {"system": system, "coded": int((walls.authored_code.isin(readable) | in_name).sum())}


def _watch(model: Subject) -> Watch:
    if model.watch is None:
        raise NotFound("This model is not watched.")
    return model.watch


def _manager(model: Subject) -> InProject:
    """Refuse before the form's uploads are imported."""
    if not model.may_watch:
        model.here.member.require(Role.OWNER, "start, change or stop a watch")
    return model.here


def choice_options(here: InProject) -> dict[str, list[tuple[str, str]]]:
    options = {}
    for kind in (*CHOSEN, Kind.FORECASTER):
        versions = registry.list_versions(here.service, here.member, kind)
        in_use = registry.ids_in_use(versions)
        options[kind.value] = [(one.name, one.title) for one in versions if one.id in in_use]
    built_in = [(name, systems.builtin(name).title) for name in systems.NAMES]
    return options | {"system": built_in + options["system"]}


def _chosen(here: InProject, form: FormData, taken: Collection[str] = ()) -> dict[str, Any]:
    """A file that comes with the form is imported, and takes the place of the name beside it."""
    here.member.require(Role.CONTRIBUTOR, "set a model up")
    names = {kind.value: str(form.get(kind, "")) for kind in CHOSEN}
    chosen = {key: registry.check_name(name) if name else None for key, name in names.items()}
    for kind in UPLOADED:
        upload = form.get(f"{kind}_file")
        if isinstance(upload, UploadFile) and upload.filename:
            chosen[kind] = _import(here, kind, upload, taken)
    return chosen


def _import(here: InProject, kind: Kind, upload: UploadFile, taken: Collection[str]) -> str:
    service, member = here.service, here.member
    file = files.store_file(service, member, upload.filename or "", upload.file)
    name = Path(file.name).stem[:70]
    # A new version under a name that a watch uses would be published, which no trial may cause.
    while any(used.startswith(name) for used in taken):
        name += " (trial)"
    try:
        if kind is Kind.RATE_BOOK:
            return import_upload(service, member, file.id, name).name
        with files.on_disk(service, file) as path:
            return import_code_list(service, member, path, name).name
    finally:
        files.delete_file(service, file)
