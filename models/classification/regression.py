"""Logistic regression that corrects a prior opinion, from labels that may be partial.

scikit-learn's has neither the offset nor the partial labels, and importing it would take longer
than the whole enrichment of a model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.classification.answers import Floats, softmax

Row = Mapping[str, float]  # feature -> value
STEPS = 30
DENSE_CELLS = 1_000_000  # up to here a plain matrix is quicker than a sparse one


@dataclass(frozen=True)
class Weights:
    features: list[str]
    outputs: list[str]
    values: Floats  # [feature, output]

    def score(self, rows: Sequence[Row], outputs: Sequence[str]) -> Floats:
        scores = _matrix(rows, self.features) @ self.values
        column = {output: i for i, output in enumerate(self.outputs)}
        padded = np.column_stack([scores, np.zeros(len(rows))])
        return padded[:, [column.get(output, -1) for output in outputs]]


def _matrix(rows: Sequence[Row], features: Sequence[str]) -> Any:
    """Rows of named features as a matrix, a sparse one if it is large."""
    column = {feature: i for i, feature in enumerate(features)}
    cells = [
        (i, column[feature], value)
        for i, row in enumerate(rows)
        for feature, value in row.items()
        if feature in column
    ]
    table = np.array(cells).reshape(-1, 3)
    at, shape = tuple(table[:, :2].T.astype(np.intp)), (len(rows), len(column))
    if shape[0] * shape[1] > DENSE_CELLS:
        from scipy.sparse import csr_array

        return csr_array((table[:, 2], at), shape=shape)
    matrix = np.zeros(shape)
    matrix[at] = table[:, 2]
    return matrix


def fit(
    rows: Sequence[Row],
    prior: Floats,
    agreement: Floats,
    weight: Floats,
    restraint: Mapping[str, float],
    outputs: Sequence[str],
    under: Floats | None = None,
) -> Weights:
    """Find the smallest weights that move `prior` towards the labels.

    `prior` and `agreement` are [row, class]; the second is the chance of the row's label given
    the class. `restraint` is each feature's ridge penalty.
    With `under`, [class, output], classes share the weights of the groups they are in.
    """
    features = sorted({feature for row in rows for feature in row})
    matrix = _matrix(rows, features)
    under = np.eye(len(outputs)) if under is None else under
    offset = np.log(prior + 1e-12)
    penalty = np.array([restraint[feature] for feature in features])[:, None]
    # A bound on the curvature gives each feature a step that cannot overshoot.
    reach = (matrix @ np.ones((len(features), 1))) * weight[:, None]
    step = 1 / (0.25 * under.sum(axis=1).max() * (matrix.T @ reach) + penalty)

    values = ahead = np.zeros((len(features), len(outputs)))
    for turn in range(STEPS):
        believed = softmax(offset + matrix @ ahead @ under.T)
        wanted = believed * agreement + 1e-300
        error = (believed - wanted / wanted.sum(axis=1, keepdims=True)) * weight[:, None]
        moved = ahead - step * (matrix.T @ (error @ under) + penalty * ahead)
        values, ahead = moved, moved + turn / (turn + 3) * (moved - values)
    return Weights(features, list(outputs), values)
