"""Training on 4,025 walls with 160 columns, as in the paper, and predicting 100,000 walls.

    python -m benchmarks.training

The walls are invented: the paper's are not public. Each command is timed as a process, start-up
included. Its scores say nothing about real buildings; see benchmarks.accuracy for that.
"""

import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.processes import WYTHE

# The paper's thirteen classes: five of them hold 93% of the walls.
CLASSES = {
    "224": ("Indervæg gips", 95, 0.36),
    "221": ("Indervæg betonelement", 150, 0.25),
    "225": ("Skørt gips", 95, 0.14),
    "211": ("Ydervæg sandwichelement", 480, 0.10),
    "226": ("Glasvæg", 40, 0.08),
    "212": ("Kælderydervæg insitu", 350, 0.02),
    "214": ("Let ydervæg", 300, 0.02),
    "223": ("Porebeton", 100, 0.01),
    "217": ("Facadeisolering", 200, 0.01),
    "222": ("Indervæg insitu", 250, 0.006),
    "213": ("Skalmur tegl", 108, 0.003),
    "216": ("Glasfacade", 60, 0.0005),
    "218": ("Lyskasse", 150, 0.0005),
}


def schedule(walls, columns, seed):
    random = np.random.default_rng(seed)
    names, widths, shares = (np.array(part) for part in zip(*CLASSES.values(), strict=True))
    kind, variant = random.choice(len(CLASSES), walls, p=shares), random.integers(0, 12, walls)
    width = widths[kind] + 5 * variant
    length, height = random.uniform(500, 12_000, walls), random.choice([2700, 3000, 4500], walls)
    table = {
        "Assembly Code": np.array(list(CLASSES))[kind],
        "Type": [f"{name} {size}" for name, size in zip(names[kind], width, strict=True)],
        "Type Id": 2_147_000 + 12 * kind + variant,
        "Base Constraint": [f"PLAN {storey:02}" for storey in random.integers(0, 12, walls)],
        "Structural": (width >= 150).astype(int),
        "Length (mm)": length.round(1),
        "Unconnected Height (mm)": height,
        "Width (mm)": width,
        "Area (m²)": (length * height / 1e6).round(3),
        "x_m": random.uniform(0, 3 * walls**0.5, walls).round(2),
        "y_m": random.uniform(0, walls**0.5, walls).round(2),
        "angle_deg": random.choice([0, 90], walls),
    }
    # Like Revit's other parameters: sizes in other words, flags, choices, and many never set.
    makers = (
        lambda: (length * random.uniform(0.5, 2) + random.normal(0, 300, walls)).round(1),
        lambda: (random.random(walls) < random.random(len(CLASSES))[kind]).astype(int),
        lambda: random.choice(["Finish Face", "Core Face", "Centreline", ""], walls),
        lambda: np.full(walls, "By Category"),
    )
    for number in range(len(table), columns):
        table[f"Parameter {number}"] = makers[number % len(makers)]()
    return pd.DataFrame(table)


def timed(title, home, *arguments):
    started, before = time.perf_counter(), os.times()
    environment = {k: v for k, v in os.environ.items() if "WYTHE_" not in k} | {"WYTHE_HOME": home}
    subprocess.run([*WYTHE, *arguments], env=environment, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    print(f"| {title} | {time.perf_counter() - started:.1f} | {cpu:.1f} |", flush=True)


def main():
    print("| Command | Seconds | CPU seconds |\n| --- | --- | --- |")
    with TemporaryDirectory() as home:
        coded, new, out = (Path(home, name) for name in ("coded.csv", "new.csv", "out.csv"))
        schedule(4025, 160, seed=0).to_csv(coded, index=False)
        schedule(100_000, 20, seed=1).drop(columns="Assembly Code").to_csv(new, index=False)
        timed("`inspect`, 4,025 walls, 160 columns", home, "inspect", coded)
        for recipe in ("auto", "paper"):
            options = "--name", recipe, "--recipe", recipe
            timed(f"`train --recipe {recipe}`, the same", home, "train", coded, *options)
        predict = "predict", new, "--out", out
        timed("`predict`, 100,000 walls, 19 columns, no classifier", home, *predict)
        for recipe in ("auto", "paper"):
            timed(f"`predict`, the same, with `{recipe}`", home, *predict, "--classifier", recipe)


if __name__ == "__main__":
    main()
