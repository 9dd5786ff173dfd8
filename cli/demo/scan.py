"""An invented site scan of the demo's ground floor, where the scan extra is installed."""

from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cli.demo.stage import Stage
from connector.speckle.projects import get_model
from connector.speckle.source import pull
from models.measuring import Shape
from service import files, scans

STEP_DEG = 1.2  # coarse, so that the demo does not keep anyone waiting


def add_scan(stage: Stage) -> None:
    """The check is only queued, and goes on while the visitor looks round."""
    if not (find_spec("embreex") and find_spec("laspy")):
        return
    from connector.files.las import write_las
    from models.scanning.scanner import PRESETS, VirtualScan

    service, member = stage.service, stage.member
    scan = VirtualScan(_as_built(stage), replace(PRESETS["survey"], step_deg=STEP_DEG))
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, "invented scan.laz")
        write_las(path, scan.stations, scan.sweeps())
        with path.open("rb") as content:
            file = files.store_file(service, member, path.name, content)
    url = stage.sandbox.model_url(member.project_id, stage.watch.model_id)
    # Unpublished, so that the model's newest estimate stays one with a change to show.
    scans.start_check(service, member, scans.CheckScan(file_id=file.id, url=url, dry_run=True))


def _as_built(stage: Stage) -> list[Shape]:
    """One storey, with some partitions yet to come and some set out wrongly."""
    speckle = stage.service.speckle
    version = get_model(speckle, stage.member.project_id, stage.watch.model_id).newest[0]
    with closing(pull(speckle, version, stage.service.settings.cache)) as source:
        walls, shapes = source.walls, list(source.meshes())
    ground = walls[(walls.base_z_m.abs() < 0.5) & walls.out_of_scope.isna()]
    partitions = ground[ground.width_m < 0.16].set_index("element_id")
    shifts = {
        element_id: 0.07 * np.array([-np.sin(angle), np.cos(angle), 0])
        for element_id, angle in np.radians(partitions.angle_deg[2::12]).items()
    }
    built = set(ground.element_id) - set(partitions.index[::8])
    return [
        replace(shape, vertices=shape.vertices + shifts.get(shape.element_id, 0))
        for shape in shapes
        if shape.element_id in built
        or (not shape.is_wall and -1 < shape.vertices[:, 2].min() < ground.height_m.median() + 0.2)
    ]
