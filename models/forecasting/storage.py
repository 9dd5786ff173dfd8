"""A forecaster as bytes: its formulas, its trees, and the history that can make them again."""

import io
import json
import zipfile

from models import estimators
from models.forecasting.forecaster import Forecaster
from models.forecasting.history import History
from models.forecasting.methods import TREES, fit

_TRUSTED = ("sklearn.tree._tree.Tree",)


def pack(forecaster: Forecaster, history: History) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("libraries.json", json.dumps(estimators.libraries()))
        archive.writestr("forecaster.json", forecaster.model_dump_json())
        archive.writestr("history.json", history.to_bytes())
        for number, variant in enumerate(forecaster.variants):
            if variant.fit.trees is not None:
                archive.writestr(f"trees-{number}.skops", estimators.dump(variant.fit.trees))
    return packed.getvalue()


def unpack(content: bytes) -> Forecaster:
    """Only for what `pack` wrote. After an upgrade, trees are grown again from the history."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        forecaster = Forecaster.model_validate_json(archive.read("forecaster.json"))
        is_outdated = json.loads(archive.read("libraries.json")) != estimators.libraries()
        for number, variant in enumerate(forecaster.variants):
            if variant.fit.method not in TREES:
                continue
            if is_outdated:
                history = History.from_bytes(archive.read("history.json"))
                variant.fit = fit(variant.fit.method, variant.fit.task, history.table)
            else:
                variant.fit.trees = estimators.load(archive.read(f"trees-{number}.skops"), _TRUSTED)
    return forecaster
