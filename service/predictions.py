"""Codes for the walls of a file. Nothing here needs Speckle, and little the database."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from connector.files.predictions import read_original, write_predictions
from connector.files.walls import check_describes_walls
from models.classification import recipes, systems
from models.classification.recipes import Trained
from models.classification.systems import CodeSystem
from models.progress import Progress, unreported


def predict_file(
    path: Path,
    out: Path,
    *,
    system: CodeSystem | None = None,
    trained: Trained | None = None,
    abbreviations: Mapping[str, str] | None = None,
    progress: Progress = unreported,
) -> dict[str, Any]:
    progress("reading", 0)
    original = read_original(path, out, expect=trained.recipe.features if trained else ())
    data = original.data
    notes = recipes.check_features(data, trained.recipe, path.name) if trained else []
    if original.schedule and not (trained and trained.recipe.name == "paper"):
        check_describes_walls(original.schedule)
    system = system or (trained.recipe.system if trained else systems.fitting(data.walls))
    progress("classifying", 0.3)
    codes = recipes.apply(data, trained, system, abbreviations=abbreviations)
    progress("writing", 0.8)
    write_predictions(original, codes, system, out)
    return {
        "walls": len(data),
        "system": system.name,
        "origins": codes.origin.fillna("unclassified").value_counts().to_dict(),
        "codes": codes.code.value_counts().sort_index().to_dict(),
        "labels": dict(sorted(codes.dropna(subset="code").groupby("code").label.first().items())),
        "flags": codes.flag.value_counts().head(20).to_dict(),
        "notes": notes + (original.schedule.remarks if original.schedule else []),
    }
