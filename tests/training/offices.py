"""Small invented schedules of an office with habits of its own."""

import csv
import random

HEADER = [
    "Type",
    "Type Id",
    "Structural",
    "Bearing Use",
    "Width (mm)",
    "Area (m²)",
    "Finish",
    "Code",
]
FAMILIES = {
    "Zorp": ("211", 400, "render"),
    "Blim": ("224", 100, "paint"),
    "Quax": ("221", 200, "none"),
}


def rows(first_type=0, types=3, walls=4, codes=None):
    """`types` of each family, `walls` of each type. `codes` overrules the families' own."""
    generator = random.Random(first_type)
    for at, (family, (code, width, finish)) in enumerate(FAMILIES.items()):
        for number in range(first_type, first_type + types):
            for _ in range(walls):
                bearing, area = generator.randint(0, 1), round(generator.uniform(3, 30), 2)
                yield [
                    *(f"{family} {number}", 1000 * at + number + 7000, bearing, bearing),
                    *(width + number, area, finish if generator.random() < 0.7 else "paint"),
                    (codes or {}).get(family, code),
                ]


def schedule(path, *, coded=True, **options):
    end = None if coded else -1
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(row[:end] for row in [HEADER, *rows(**options)])
    return path


def read(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))
