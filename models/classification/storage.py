"""A classifier as bytes: its skops file, with the recipe and the rows that can make it again."""

import io
import json
import zipfile

from models import estimators
from models.classification import auto, plain_skops
from models.classification.data_sets import DataSet
from models.classification.recipes import Recipe, Trained, train

_TRUSTED = (
    *auto.TRUSTED,
    "models.classification.paper.PaperClassifier",
    "models.classification.paper.clip_outliers",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
)


def pack(trained: Trained, data: DataSet) -> bytes:
    about = {"recipe": trained.recipe.to_json(), "libraries": estimators.libraries()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("about.json", json.dumps(about))
        archive.writestr("rows.parquet", data.to_bytes(), zipfile.ZIP_STORED)
        archive.writestr("classifier.skops", estimators.dump(trained.classifier))
    return packed.getvalue()


def recipe_of(content: bytes) -> Recipe:
    return Recipe.from_json(json.loads(_part(content, "about.json"))["recipe"])


def rows_of(content: bytes) -> DataSet:
    return DataSet.from_bytes(_part(content, "rows.parquet"))


def is_outdated(content: bytes) -> bool:
    return bool(json.loads(_part(content, "about.json"))["libraries"] != estimators.libraries())


def unpack(content: bytes) -> Trained:
    """Only for what `pack` wrote. After an upgrade, the rows are refitted instead."""
    recipe = recipe_of(content)
    if is_outdated(content):
        return train(rows_of(content), recipe)
    stored = _part(content, "classifier.skops")
    try:
        return Trained(recipe, plain_skops.load(stored, auto.PARTS))
    except plain_skops.NotPlain:
        return Trained(recipe, estimators.load(stored, _TRUSTED))


def _part(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read(name)
