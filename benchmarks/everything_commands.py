"""The commands that benchmarks.everything times, each as a process of its own."""

import os
import shlex
import subprocess
import time
from functools import partial

from typer.main import get_command

from benchmarks.everything_scene import Scene
from benchmarks.processes import WYTHE
from cli.main import build_app
from service.registry import Kind

HERE = " --project {project}"
GROUPS = {
    "classifiers": Kind.CLASSIFIER,
    "code-lists": Kind.CODE_LIST,
    "data-sets": Kind.DATA_SET,
    "forecast": Kind.FORECASTER,
    "forecast history": Kind.HISTORY,
    "rates": Kind.RATE_BOOK,
}
ON_VERSIONS = (
    "promote {name} 1",
    "rollback {name}",
    "delete {name}",
    "attach {name} {other_project}",
)

# Each with what must be made for it first, if anything.
COMMANDS = {
    "--help": None,
    "demo --once": None,
    "migrate": None,
    "watches": None,
    "watch {url} --rates rates.csv": Scene.new_model,
    "unwatch {url}": Scene.new_watch,
    "enrich {url} --rates rates.csv": Scene.new_model,
    "jobs list": None,
    "jobs retry {job_id}": Scene.cancelled_job,
    "jobs cancel {job_id}": Scene.waiting_job,
    "estimate walls.csv --rates rates.csv": None,
    "estimate walls.csv --rates rates.csv --out out.xlsx": None,
    "estimate building.ifc --rates rates.csv": None,
    "compare walls.csv revised.csv --rates rates.csv": None,
    "estimates list {project}": None,
    "estimates show {estimate}": None,
    "estimates export {estimate} --out out.csv": None,
    "rates import rates.csv --name {name}": Scene.new_name,
    "rates export office --out out.xlsx" + HERE: None,
    "rates template walls.csv --out template.xlsx": None,
    "inspect walls.csv": None,
    "train walls.csv --name {name}": Scene.new_name,
    "predict walls.csv --out out.csv": None,
    "predict walls.csv --out out.csv --classifier office" + HERE: None,
    "classifiers show office" + HERE: None,
    "classifiers retrain {name} revised.csv" + HERE: partial(Scene.spare, kind=Kind.CLASSIFIER),
    "classifiers compare office 1 2" + HERE: None,
    "classifiers preview office 2 walls.csv" + HERE: None,
    "classifiers export office --out out.csv" + HERE: None,
    "data-sets add {name} walls.csv": Scene.new_name,
    "code-lists import codes.csv --name {name}": Scene.new_name,
    "code-lists export office --out out.txt" + HERE: None,
    "abbreviations import abbreviations.csv": None,
    "abbreviations list": None,
    "abbreviations clear": None,
    "forecast regress projects.csv": None,
    "forecast train projects.csv --name {name}": Scene.new_name,
    "forecast show office" + HERE: None,
    "forecast predict office projects.csv --out out.xlsx" + HERE: None,
    "forecast record {name} {estimate} --actual 1000000" + HERE: Scene.new_name,
    "forecast history import {name} projects.csv": Scene.new_name,
    "forecast history export office out.xlsx" + HERE: None,
    "scan simulate {scanned_url} --out simulated.laz --preset rough": None,
    "scan walls cloud.laz --out found.csv": None,
    "scan check cloud.laz {scanned_url} --dry-run": None,
    "backup {name}.gz": Scene.new_name,
    "restore {name}.gz": Scene.backup,
}
BESIDE_A_SERVER = ("health", "doctor {url}")
for group, kind in GROUPS.items():
    COMMANDS[f"{group} list{HERE}"] = None
    COMMANDS |= {f"{group} {one}{HERE}": partial(Scene.spare, kind=kind) for one in ON_VERSIONS}


def name_of(line):
    return "wythe " + line.removesuffix(HERE).replace("{", "<").replace("}", ">")


def run(line, values, environment):
    """Seconds on the clock and of the processor."""
    arguments = [word.format_map(values) for word in shlex.split(line)]
    clock, processor = time.perf_counter(), _children_s()
    done = subprocess.run(
        [*WYTHE, *arguments], env=environment, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode:
        raise RuntimeError((done.stderr or done.stdout).strip())
    return time.perf_counter() - clock, _children_s() - processor


def _children_s():
    times = os.times()
    return times.children_user + times.children_system


def all_commands(group=None, prefix="wythe"):
    for name, command in (group or get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from all_commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}"
