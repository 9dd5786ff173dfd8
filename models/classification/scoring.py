"""How predicted codes compare with the true ones, in all and class by class."""

from typing import Any

import numpy as np
import pandas as pd


def score(labels: pd.Series, predicted: pd.Series) -> dict[str, Any]:
    """F1 is weighted by class size. Rows of the confusion matrix are the true classes."""
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    classes = sorted(set(labels))
    truth, said = labels.to_numpy(str), predicted.fillna("").to_numpy(str)
    precision, recall, f1, walls = precision_recall_fscore_support(
        truth, said, labels=classes, zero_division=0
    )
    figures = pd.DataFrame({"precision": precision, "recall": recall, "f1": f1}, classes).round(4)
    return {
        "accuracy": round(float((truth == said).mean()), 4),
        "balanced_accuracy": round(float(recall.mean()), 4),
        "f1": round(float(np.average(f1, weights=walls)), 4),
        "classes": figures.assign(walls=walls.astype(int)).to_dict("index"),
        "confusion": {
            "classes": classes,
            "counts": confusion_matrix(truth, said, labels=classes).tolist(),
        },
    }
