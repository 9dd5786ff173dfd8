"""Generated histories, in which the truth is known."""

import numpy as np
import pandas as pd

from connector.files.histories import read_history
from connector.files.history_columns import Columns


def projects(count=30, *, uplift=1.1, monthly=0.0, steel=1.0, noise=0.02, dates=False, seed=0):
    random = np.random.default_rng(seed)
    estimate = random.integers(200, 5000, count) * 1000
    months, frame = random.integers(4, 24, count), random.choice(["Concrete", "Steel"], count)
    ratio = uplift * (1 + monthly) ** months * np.where(frame == "Steel", steel, 1)
    table = pd.DataFrame(
        {
            "Project": [f"P{number}" for number in range(count)],
            "Estimate": estimate,
            "Actual": np.round(estimate * ratio * np.exp(random.normal(0, noise, count))),
            "Floor area": np.round(estimate / random.uniform(1200, 2400, count)),
            "Frame": frame,
        }
    )
    if dates:
        start = np.datetime64("2016-01") + random.integers(0, 72, count)
        table["Start"], table["Finish"] = start.astype(str), (start + months).astype(str)
    return table


def saved(table, folder, name="projects.csv"):
    path = folder / name
    path.write_text(table if isinstance(table, str) else table.to_csv(index=False), "utf-8")
    return path


def history(table, folder, **columns):
    return read_history(saved(table, folder), Columns(**columns))
