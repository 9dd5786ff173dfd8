"""Something invented for the demo's pages on classifiers, code lists and forecasts."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from random import Random

from cli.demo.stage import Stage
from connector.sandbox.building import generate
from service import code_lists, files, forecasts, histories, training
from service.data_sets import Sources
from service.forecasts import ForecasterTraining
from service.histories import HistorySource
from service.kept_walls import keep_walls
from service.training import Training

CLASSIFIER = "invented office"
CODES = [
    ("Code", "Title"),
    ("Y", "Outer walls"),
    ("Y1", "Outer walls of concrete"),
    ("Y2", "Outer walls of brick"),
    ("I", "Inner walls"),
    ("I1", "Inner walls that bear"),
    ("I2", "Light partitions"),
]
Row = Sequence[object]


def furnish(stage: Stage) -> None:
    """Training is only queued, and goes on while the visitor looks round."""
    service, member = stage.service, stage.member
    code_list = files.get_file(service, member, _upload(stage, "invented office codes", CODES))
    with files.on_disk(service, code_list) as path:
        code_lists.import_code_list(service, member, path)

    schedules = [
        _upload(stage, f"invented {title}", _schedule(seed))
        for seed, title in enumerate(("school", "clinic", "flats"), 2)
    ]
    walls = keep_walls(service, member, Sources(file_ids=schedules))
    for sources in ({"file_ids": schedules[:2]}, {"data_sets": [walls.name]}):
        request = Training.model_validate({"name": CLASSIFIER, **sources})
        training.start_training(service, member, request)

    source = HistorySource(file_id=_upload(stage, "invented projects", _finished_projects()))
    name = histories.import_history(service, member, "invented projects", source).name
    forecasts.start_training(service, member, ForecasterTraining(name=name, history=name))


def _upload(stage: Stage, name: str, rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    content = io.BytesIO(text.getvalue().encode())
    return files.store_file(stage.service, stage.member, f"{name}.csv", content).id


def _schedule(seed: int) -> Iterator[Row]:
    yield "Type", "Function", "Structural", "Width (mm)", "Height (mm)", "Length (mm)", "Code"
    for wall in generate(walls=150, seed=seed).walls:
        kind = wall.type
        sizes = kind.width or "", wall.height, wall.length
        yield kind.name, kind.function, "Yes" if kind.load_bearing else "No", *sizes, wall.code


def _finished_projects() -> Iterator[Row]:
    """Long projects and renovations overrun the most."""
    random = Random(0)
    yield "Project", "Kind", "Start", "Finish", "Estimate", "Actual", "Currency"
    for number in range(60):
        start = date(2014, 1, 1) + timedelta(days=55 * number)
        months, kind = random.randint(6, 24), random.choice(("new", "renovation"))
        estimate = round(random.lognormvariate(15.3, 0.5), -3)
        overrun = 1.005**months * (1.08 if kind == "renovation" else 1) * random.gauss(1, 0.04)
        dates = start, start + timedelta(days=30 * months)
        yield f"Invented {number + 1}", kind, *dates, int(estimate), int(estimate * overrun), "DKK"
