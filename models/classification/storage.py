"""A classifier as bytes: its skops file, with the recipe and the rows that can make it again."""

import io
import json
import zipfile
from importlib.metadata import version

from models.classification import auto
from models.classification.data_sets import DataSet
from models.classification.recipes import Recipe, Trained, train
from models.errors import Conflict

# scikit-learn supports no loading across versions.
_LIBRARIES = ("wythe", "scikit-learn", "skops", "numpy", "scipy")

# skops builds these types and its own safe ones, and nothing else, whatever a file asks for.
_TRUSTED = (
    *auto.TRUSTED,
    "models.classification.paper.PaperClassifier",
    "models.classification.paper.clip_outliers",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
)


def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def pack(trained: Trained, data: DataSet) -> bytes:
    import skops.io

    about = {"recipe": trained.recipe.to_json(), "libraries": libraries()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("about.json", json.dumps(about))
        archive.writestr("rows.parquet", data.to_bytes(), zipfile.ZIP_STORED)
        archive.writestr("classifier.skops", skops.io.dumps(trained.classifier))
    return packed.getvalue()


def recipe_of(content: bytes) -> Recipe:
    return Recipe.from_json(json.loads(_part(content, "about.json"))["recipe"])


def rows_of(content: bytes) -> DataSet:
    return DataSet.from_bytes(_part(content, "rows.parquet"))


def is_outdated(content: bytes) -> bool:
    return bool(json.loads(_part(content, "about.json"))["libraries"] != libraries())


def unpack(content: bytes) -> Trained:
    """Only for what `pack` wrote. After an upgrade, the rows are refitted instead."""
    recipe = recipe_of(content)
    if is_outdated(content):
        return train(rows_of(content), recipe)
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    try:
        classifier = skops.io.loads(_part(content, "classifier.skops"), trusted=list(_TRUSTED))
    except UntrustedTypesFoundException:
        raise Conflict("The classifier's file holds code that Wythe does not write.") from None
    return Trained(recipe, classifier)


def _part(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read(name)
