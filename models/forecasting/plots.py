"""Predicted against actual cost, and the residuals."""

import io

import numpy as np

from models.forecasting.scores import Points


def draw(points: Points, target: str, file_format: str = "png") -> bytes:
    from matplotlib.figure import Figure

    actual, predicted = np.array(points.actual), np.array(points.predicted)
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    figure.suptitle(f"{points.title}: {target[:60]} of {len(actual):,} projects", parse_math=False)
    against, residuals = figure.subplots(1, 2)
    ends = min(actual.min(), predicted.min()), max(actual.max(), predicted.max())
    against.plot(ends, ends, color="grey", linewidth=1)
    against.scatter(actual, predicted, s=16, alpha=0.7)
    against.set(title="Predicted against actual", xlabel="Actual", ylabel="Predicted")
    residuals.axhline(0, color="grey", linewidth=1)
    residuals.scatter(predicted, actual - predicted, s=16, alpha=0.7)
    residuals.set(title="Residuals", xlabel="Predicted", ylabel="Actual minus predicted")
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format)
    return picture.getvalue()
