"""The paper's recipe: clean, scale, encode, PCA and SMOTE, then the best of three algorithms.

After Iftikhar et al. (2023), "Automated Classification of Building Objects Using Machine Learning".
The paper oversamples before it splits. Here each step sees the training fold only.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from models.classification.data_sets import as_numbers, is_numeric
from models.classification.scoring import score
from models.classification.systems import CodeSystem
from models.errors import BadInput
from models.progress import Progress, unreported

ALGORITHMS = ("random forest", "gradient boosting", "k-nearest neighbours")
MAX_CLASSES = 200
FOLDS = 3
_HEADLINES = ("accuracy", "balanced_accuracy", "f1")
_NEIGHBOURS = 5
_MOST_BALANCED_ROWS = 50_000
_MOST_CATEGORIES = 30
_OUTLIER = 5  # standard deviations


@dataclass
class PaperClassifier:
    numbers: list[str]
    categories: list[str]
    algorithm: str
    pipeline: Any = None
    system_json: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def system(self) -> CodeSystem:
        return CodeSystem.from_json(self.system_json)

    @property
    def features(self) -> list[str]:
        return self.numbers + self.categories

    def probabilities(self, table: pd.DataFrame) -> pd.DataFrame:
        """One column per class. A feature that the table lacks counts as unknown."""
        shares = self.pipeline.predict_proba(self.prepared(table))
        return pd.DataFrame(shares, index=table.index, columns=self.pipeline.classes_)

    def prepared(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.reindex(columns=self.features)
        columns = [as_numbers(table[name]) for name in self.numbers]
        columns += [table[n].astype("str").str.casefold().fillna("") for n in self.categories]
        return pd.DataFrame({f"feature {at}": column for at, column in enumerate(columns)})


def fit(
    table: pd.DataFrame,
    labels: pd.Series,
    groups: pd.Series,
    *,
    seed: int = 0,
    progress: Progress = unreported,
) -> PaperClassifier:
    """Keep the algorithm that does best on a random split, as the paper does.

    That mostly measures memory, so the winner is also scored with each of `groups` held out.
    The series' name says what they are: "projects" or "types".
    """
    _check(table, labels)
    folds = _stratified_folds(labels, seed)
    algorithms = {}
    for done, algorithm in enumerate(ALGORITHMS):
        stage = _within(progress, f"trying {algorithm}", done)
        algorithms[algorithm] = score(
            labels, _held_out(table, labels, folds, algorithm, seed, stage)
        )
    best = max(ALGORITHMS, key=lambda name: sum(algorithms[name][key] for key in _HEADLINES))
    scores: dict[str, Any] = {"algorithm": best, "random_split": algorithms, "held_out": None}
    if groups.nunique() > 1:
        splits = GroupKFold(min(FOLDS, groups.nunique())).split(table, groups=groups)
        stage = _within(progress, f"holding out {groups.name}", len(ALGORITHMS))
        predicted = _held_out(table, labels, [test for _, test in splits], best, seed, stage)
        scores |= {"held_out": groups.name, **score(labels, predicted)}
    progress("fitting the best", 0.9)
    classifier = fit_one(table, labels, best, seed)
    classifier.scores = scores
    return classifier


def fit_one(table: pd.DataFrame, labels: pd.Series, algorithm: str, seed: int) -> PaperClassifier:
    if labels.empty:
        raise BadInput("No wall has a label to learn from.")
    numbers = [name for name in table if is_numeric(table[name])]
    classifier = PaperClassifier(numbers, [n for n in table if n not in numbers], algorithm)
    features = classifier.prepared(table)
    pipeline = _pipeline(features, len(numbers), algorithm, seed)
    with warnings.catch_warnings():
        # PCA of a fold in which nothing varies divides by zero, and still gives one component.
        warnings.filterwarnings("ignore", category=RuntimeWarning)
        pipeline.fit(features, labels.to_numpy(str))
    # Oversampling plays no part in predicting, so it is not stored.
    classifier.pipeline = Pipeline([step for step in pipeline.steps if step[0] != "smote"])
    return classifier


def _check(table: pd.DataFrame, labels: pd.Series) -> None:
    classes = labels.nunique()
    if table.columns.empty:
        raise BadInput("No column is left to learn from. Choose the features yourself.")
    if classes < 2 or len(labels) < 2 * FOLDS:
        raise BadInput(
            f"The paper's recipe needs {2 * FOLDS} labelled walls, in two classes or more. "
            f"There are {len(labels)}, in {classes}."
        )
    if classes > MAX_CLASSES:
        raise BadInput(
            f"The target has {classes:,} different values, and the paper's recipe takes up to "
            f"{MAX_CLASSES}. Is it a measurement or an id?"
        )


def _stratified_folds(labels: pd.Series, seed: int) -> list[np.ndarray]:
    """Dealt like cards, class by class. scikit-learn's splitter objects to rare classes."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    by_class = shuffled[np.argsort(labels.to_numpy(str)[shuffled], kind="stable")]
    return [by_class[fold::FOLDS] for fold in range(FOLDS)]


def _within(progress: Progress, stage: str, done: int) -> Progress:
    return lambda _, share: progress(stage, 0.9 * (done + share) / (len(ALGORITHMS) + 1))


def _held_out(
    table: pd.DataFrame,
    labels: pd.Series,
    folds: Sequence[np.ndarray],
    algorithm: str,
    seed: int,
    progress: Progress,
) -> pd.Series:
    predicted = np.empty(len(labels), dtype=object)
    for done, test in enumerate(folds):
        progress("", done / len(folds))
        train = np.delete(np.arange(len(labels)), test)
        classifier = fit_one(table.iloc[train], labels.iloc[train], algorithm, seed)
        predicted[test] = classifier.probabilities(table.iloc[test]).idxmax(axis="columns")
    return pd.Series(predicted, labels.index)


def _pipeline(features: pd.DataFrame, numbers: int, algorithm: str, seed: int) -> Any:
    from imblearn import FunctionSampler
    from imblearn.pipeline import Pipeline as SamplingPipeline

    cleaned = Pipeline(
        [
            ("fill", SimpleImputer(strategy="median", keep_empty_features=True)),
            ("scale", StandardScaler()),
            ("clip", FunctionTransformer(clip_outliers)),
        ]
    )
    encoded = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    names = list(features)
    columns = [("numbers", cleaned, names[:numbers]), ("categories", encoded, names[numbers:])]
    return SamplingPipeline(
        [
            ("prepare", ColumnTransformer(columns)),
            ("pca", PCA(0.95, svd_solver="covariance_eigh")),
            ("smote", FunctionSampler(func=_balanced, kw_args={"seed": seed})),
            ("classify", _estimator(algorithm, seed)),
        ]
    )


def clip_outliers(scaled: np.ndarray) -> np.ndarray:
    return scaled.clip(-_OUTLIER, _OUTLIER)


def _balanced(features: np.ndarray, labels: np.ndarray, seed: int) -> tuple[Any, Any]:
    """SMOTE draws between neighbours, so a class of one or two rows is first repeated."""
    from imblearn.over_sampling import SMOTE

    counts = pd.Series(labels).value_counts()
    copies = np.ceil((_NEIGHBOURS + 1) / counts).astype(int)
    repeats = copies[labels].to_numpy()
    features, labels = features.repeat(repeats, axis=0), labels.repeat(repeats)
    counts *= copies
    if len(counts) == 1:
        return features, labels
    size = min(counts.max(), _MOST_BALANCED_ROWS // len(counts))
    smote = SMOTE(sampling_strategy=counts.clip(lower=size).to_dict(), random_state=seed)
    balanced: tuple[Any, Any] = smote.fit_resample(features, labels)
    return balanced


def _estimator(algorithm: str, seed: int) -> Any:
    return {
        "random forest": RandomForestClassifier(random_state=seed, n_jobs=-1),
        "gradient boosting": HistGradientBoostingClassifier(random_state=seed),
        "k-nearest neighbours": KNeighborsClassifier(_NEIGHBOURS, algorithm="brute"),
    }[algorithm]
