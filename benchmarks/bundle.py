"""A bundle pulled, enriched and published by Wythe, against specklepy's read and rebuild.

Both run in a process of their own against the sandbox, on the reference model written as a bundle.
Neither classifies. Name a folder to keep the generated models in, as they take minutes to make.
"""

import runpy
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from os import getpid
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import SHARED, PeakMemory

WALLS = 4_025
RESULT = {
    "Code": "221",
    "Label": "221 Prefabricated walls",
    "Origin": "predicted",
    "Confidence": 0.9,
    "Quantity": 12.5,
    "Unit": "m2",
    "Cost": 1250.0,
    "Currency": "DKK",
    "Cost Band": "1,000 to 5,000",
    "Status": "priced",
}


def write_reference(folder, walls):
    from specklepy.bundle import BundleBuilder, Level, Producer

    reference = runpy.run_path(str(SHARED / "bench" / "publish_reference_model.py"))
    builder = BundleBuilder(Producer("revit", "2025"), "mm", str(folder), "reference")
    for number in range(walls * 3):
        key, level = f"0-{number}", f"PLAN {number % reference['LEVELS']:02}"
        if number < walls:
            item = reference["wall"](key, number, level, 1.0)
        else:
            item = reference["other"](key, level)
        added = builder.get_or_add_object(key).set_properties(
            item.properties,
            name=item.name,
            speckle_type=item.speckle_type,
            source_type=item.type,
            type_key=item.type,
            root_scalars=[("category", item.category), ("family", item.family)],
        )
        added.level = builder.get_or_add_level(level, Level(0.0, level))
        added.add_geometry(item.displayValue[0])
    builder.build()


def wythe(url, token, version, target):
    from connector.speckle.bundle.source import pull_bundle
    from connector.speckle.client import Speckle

    speckle = Speckle(url, token)

    def run():
        with (
            TemporaryDirectory() as cache,
            closing(pull_bundle(speckle, version, Path(cache))) as source,
        ):
            results = [RESULT] * len(source.walls)
            source.stage(results, {"walls": len(results)}, model_id=target, message="").publish()

    return run


def stock(url, token, version, target):
    """It makes no wall table and decodes no mesh, so it does less than Wythe."""
    from specklepy.api.credentials import Account
    from specklepy.bundle import BundleBuilder, Level, Producer, receive, send
    from specklepy.logging import metrics

    metrics.disable()
    account = Account.from_token(token, url)

    def run():
        builder = BundleBuilder(Producer("stock", "1"), "mm")
        ids = version.project_id, version.model_id, version.id
        with receive(account, *ids, mark_received=False) as model:
            for each in model.objects:
                properties = {**each.type_properties, **each.properties}
                is_wall = properties["builtInCategory"] == "OST_Walls"
                added = builder.get_or_add_object(each.application_id).set_properties(
                    properties | ({"Wythe": RESULT} if is_wall else {}),
                    root_scalars=list(each.root_properties.items()),
                )
                level = each.level.name
                added.level = builder.get_or_add_level(level, Level(0.0, level))
                for geometry in each.geometries:
                    added.add_raw_geometry(geometry.content, geometry.type)
        send(account, version.project_id, target, builder)

    return run


def timed(prepare, *arguments):
    """Imports are not timed, since a running service has done them."""
    run = prepare(*arguments)
    started, cpu = time.perf_counter(), time.process_time()
    with PeakMemory(getpid()) as peak:
        run()
    return time.perf_counter() - started, time.process_time() - cpu, peak.mb


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def compare(folder, walls, contenders):
    from connector.sandbox.server import Sandbox
    from connector.speckle.client import Speckle
    from connector.speckle.projects import get_version

    if not folder.exists():
        apart(write_reference, folder, walls)
    files = {path.name.partition(".")[2]: path.read_bytes() for path in folder.iterdir()}
    size = sum(map(len, files.values())) / 2**20
    with Sandbox() as sandbox:
        user = sandbox.add_user("Architect")
        project = sandbox.add_project(user, "Reference")
        source, target = (sandbox.add_model(project, name) for name in ("design", "enriched"))
        version_id = sandbox.add_version(project, source, files)
        version = get_version(Speckle(sandbox.url, user.token), project, version_id)
        for name, prepare in contenders.items():
            took, cpu, peak = apart(timed, prepare, sandbox.url, user.token, version, target)
            figures = f"{size:,.0f} MB | {took:.1f} s | {cpu:.2f} s | {peak:,} MB"
            print(f"| {name} | {walls:,} | {figures} |")


def main():
    print("| | Walls | Bundle | Time | CPU | Peak memory |\n| --- | --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as temporary:
        kept = Path(sys.argv[1] if len(sys.argv) > 1 else temporary)
        compare(kept / "reference", WALLS, {"specklepy": stock, "Wythe": wythe})
        compare(kept / "ten-times", 10 * WALLS, {"Wythe": wythe})


if __name__ == "__main__":
    main()
