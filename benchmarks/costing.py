"""How long pricing, comparing and storing take: `python -m benchmarks.costing`."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from models.classification import systems
from models.costing.change import compare
from models.costing.estimate import Estimate, estimate
from models.costing.listing import records, select_walls
from models.costing.rates import Rate, RateBook
from models.costing.terms import Markup, Terms
from models.walls import wall_table

SIZES = ((4_025, 40), (40_000, 8_000), (100_000, 8_000))  # walls and price items
CODES = ("211", "212", "213", "214", "221", "222", "223", "224")
TERMS = Terms(markups=(Markup(name="Overhead", percent=13),), vat_percent=25)
STOREYS = 20


def building(count: int, types: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A grid of rooms on each storey, with one wall in ten modelled twice."""
    random = np.random.default_rng(0)
    place = np.arange(count)
    place[9::10] -= 1
    storey, along_y, room = place % STOREYS, place // STOREYS % 2, place // STOREYS // 2
    kind = random.integers(types, size=count)
    area = random.uniform(9, 12, count)
    width = 0.1 + kind % 5 * 0.05
    walls = pd.DataFrame({"element_id": [f"wall-{number}" for number in range(count)]}).assign(
        type_name=[f"Type {number}" for number in kind],
        storey=[f"Level {number}" for number in storey],
        x_m=room % 50 * 4 + 2 * (1 - along_y),
        y_m=room // 50 * 4 + 2 * along_y,
        base_z_m=storey * 3,
        angle_deg=along_y * 90,
        length_m=4,
        height_m=3,
        width_m=width,
        area_m2=area,
        volume_m3=area * width,
    )
    codes = pd.DataFrame({"code": np.array(CODES)[kind % len(CODES)], "origin": "predicted"})
    return wall_table(walls), codes.assign(label=codes.code, confidence=0.9)


def rate_book(items: int, uplift: int = 0) -> RateBook:
    """Two items for each type, so that every row of the book is used."""
    rates = [
        Rate(code=CODES[kind % len(CODES)], type_name=f"Type {kind}", unit=unit, rate=price)
        for kind in range(items // 2)
        for unit, price in (("m2", 50 + kind % 90 + uplift), ("m3", 150))
    ]
    return RateBook(currency="EUR", rates=tuple(rates))


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def measure(count: int, items: int) -> list[float]:
    system, book = systems.builtin("bim7aa"), rate_book(items)
    walls, codes = building(count, items // 2)
    before = estimate(walls, codes, book, TERMS, system)
    walls.loc[::100, "area_m2"] *= 0.9
    codes.loc[50::100, "code"] = "21"
    price = partial(estimate, walls, codes, book, TERMS, system)
    after, repriced = price(), estimate(walls, codes, rate_book(items, uplift=1), TERMS, system)
    stored = after.to_bytes()
    steps = (
        price,
        after.results,
        partial(compare, before, after),
        after.to_bytes,
        partial(compare, before, repriced),
        lambda: records(select_walls(Estimate.from_bytes(stored), line=1).head(100)),
    )
    return [cpu_seconds(step, repeats=5 if count < 10_000 else 1) for step in steps]


def main() -> None:
    steps = ("Estimate", "Results", "Compare", "Store", "Compare, new rates", "Load and drill down")
    print(f"| Walls | Items | {' | '.join(steps)} |\n|{' ---: |' * (len(steps) + 2)}")
    for count, items in SIZES:
        times = " | ".join(f"{seconds:.3f} s" for seconds in measure(count, items))
        print(f"| {count:,} | {items:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
