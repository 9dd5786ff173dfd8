"""Logistic regression that corrects a prior opinion, from labels that may be partial.

scikit-learn's has neither the offset nor the partial labels, and importing it would take longer
than the whole enrichment of a model.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.classification.answers import Floats, softmax

Row = Mapping[str, float]  # feature -> value
STEPS = 30
DENSE_CELLS = 200_000  # up to here a plain matrix is quicker than a sparse one


@dataclass(frozen=True)
class Weights:
    features: list[str]
    outputs: list[str]
    values: Floats  # [feature, output]

    def score(self, rows: Sequence[Row], outputs: Sequence[str]) -> Floats:
        scores = _Matrix(rows, self.features).times(self.values)
        column = {output: i for i, output in enumerate(self.outputs)}
        padded = np.column_stack([scores, np.zeros(len(rows))])
        return padded[:, [column.get(output, -1) for output in outputs]]


class _Matrix:
    """Rows of named features as a matrix."""

    def __init__(self, rows: Sequence[Row], features: Iterable[str]) -> None:
        column = {feature: i for i, feature in enumerate(features)}
        cells = [
            (i, column[feature], value)
            for i, row in enumerate(rows)
            for feature, value in row.items()
            if feature in column
        ]
        table = np.array(cells).reshape(-1, 3)
        at, shape = tuple(table[:, :2].T.astype(np.intp)), (len(rows), len(column))
        if shape[0] * shape[1] <= DENSE_CELLS:
            self.cells = np.zeros(shape)
            self.cells[at] = table[:, 2]
        else:
            from scipy.sparse import csr_array

            self.cells = csr_array((table[:, 2], at), shape=shape)

    def times(self, values: Floats) -> Floats:
        return np.asarray(self.cells @ values)

    def transposed_times(self, values: Floats) -> Floats:
        return np.asarray(self.cells.T @ values)


def fit(
    rows: Sequence[Row],
    prior: Floats,
    agreement: Floats,
    weight: Floats,
    outputs: Sequence[str],
    under: Floats | None = None,
) -> Weights:
    """Find the smallest weights that move `prior` towards the labels.

    `prior` and `agreement` are [row, class]; the second is the chance of the row's label given
    the class. With `under`, [class, output], classes share the weights of the groups they are in.
    """
    features = sorted({feature for row in rows for feature in row})
    matrix = _Matrix(rows, features)
    under = np.eye(len(outputs)) if under is None else under
    offset = np.log(prior + 1e-12)
    # A bound on the curvature gives each feature a step that cannot overshoot.
    reach = matrix.times(np.ones((len(features), 1))) * weight[:, None]
    step = 1 / (0.25 * under.sum(axis=1).max() * matrix.transposed_times(reach) + 1)

    values = ahead = np.zeros((len(features), len(outputs)))
    for turn in range(STEPS):
        believed = softmax(offset + matrix.times(ahead) @ under.T)
        wanted = believed * agreement + 1e-300
        error = (believed - wanted / wanted.sum(axis=1, keepdims=True)) * weight[:, None]
        moved = ahead - step * (matrix.transposed_times(error @ under) + ahead)
        values, ahead = moved, moved + turn / (turn + 3) * (moved - values)
    return Weights(features, list(outputs), values)
