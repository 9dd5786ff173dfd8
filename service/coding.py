"""Classifying and pricing walls with what a configuration names."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from models.classification import systems
from models.classification.classify import classify
from models.classification.systems import CodeSystem
from models.costing.estimate import Estimate, estimate
from models.costing.pricing import needs_openings
from service.access import Member
from service.choices import Configuration
from service.classifiers import load_classifier
from service.code_lists import load_abbreviations, load_code_list
from service.decisions import current_decisions
from service.rate_books import load_rate_book
from service.registry import Kind
from service.runtime import Service

_LOADERS: dict[Kind, Callable[[Service, str], Any]] = {
    Kind.CODE_LIST: load_code_list,
    Kind.RATE_BOOK: load_rate_book,
    Kind.CLASSIFIER: load_classifier,
    Kind.ABBREVIATIONS: load_abbreviations,
}


def code_system(service: Service, configuration: Configuration, walls: pd.DataFrame) -> CodeSystem:
    if configuration.system:
        return systems.builtin(configuration.system)
    system: CodeSystem | None = _load(service, configuration, Kind.CODE_LIST)
    if system is None and (classifier := _load(service, configuration, Kind.CLASSIFIER)):
        system = classifier.system
    return system or systems.fitting(walls)


def code_walls(
    service: Service,
    member: Member,
    configuration: Configuration,
    walls: pd.DataFrame,
    system: CodeSystem,
    places: pd.DataFrame | None = None,
) -> pd.DataFrame:
    return classify(
        walls,
        system,
        classifier=_load(service, configuration, Kind.CLASSIFIER),
        decisions=current_decisions(service, member, system.name),
        abbreviations=_load(service, configuration, Kind.ABBREVIATIONS),
        places=places,
    )


def classifier_notes(
    service: Service, configuration: Configuration, walls: pd.DataFrame
) -> list[str]:
    """A classifier trained on files may have learned from columns that no model has."""
    if not (used := configuration.assets.get(Kind.CLASSIFIER)) or walls.empty:
        return []
    from models.classification.data_sets import DataSet
    from models.classification.recipes import check_features
    from service.classifiers import load_trained

    recipe = load_trained(service, used.id).recipe
    if not recipe.features:
        return []
    return check_features(DataSet.of_walls(walls, ""), recipe, "The model")


def price_walls(
    service: Service,
    configuration: Configuration,
    walls: pd.DataFrame,
    codes: pd.DataFrame,
    system: CodeSystem,
    **made_from: str,
) -> Estimate:
    book = _load(service, configuration, Kind.RATE_BOOK)
    versions = {kind.name.lower(): used.title for kind, used in configuration.assets.items()}
    return estimate(walls, codes, book, configuration.terms, system, made_from=made_from | versions)


def wants_openings(service: Service, configuration: Configuration) -> bool:
    return needs_openings(_load(service, configuration, Kind.RATE_BOOK), configuration.terms)


def _load(service: Service, configuration: Configuration, kind: Kind) -> Any:
    used = configuration.assets.get(kind)
    return used and _LOADERS[kind](service, used.id)
