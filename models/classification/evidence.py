"""From walls to cases: walls of one type with the same clues are judged once."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.classification import position, vocabulary
from models.classification.answers import Ints
from models.classification.specialists import LAYER, MATERIAL, NAME, knowledge
from models.classification.vocabulary import MAX_LETTERS, Term, Vocabulary, words

WORD, SIZE = "word", "mm"
ON_INSULATION = {"plaster": "etics", "render": "etics"}
SKINS = ("timber", "metal", "board", "stone", "battens")
OTHER_ELEMENTS = frozenset({"other", "opening", "roof"})

THICKNESSES = {"sheet": 0.03, "thin": 0.0595, "slender": 0.1355, "medium": 0.2805, "thick": np.inf}
LOW_M = 1.4
EXPOSURES = ("", "enclosed", "partly_open", "open", "free_standing")  # as position counts them

# Revit's system families say nothing about the wall.
_FAMILY = re.compile(
    r"^\s*(basic wall|basiswand|mur de base|muro b[aá]sico|grundv[æä]g+|basisv[æe]g+)\s*:?", re.I
)
_MILLIMETRES = re.compile(r"(?<![\d.,x×*/])(\d{1,4}(?:[.,]\d+)?) ?(mm|cm)(?![a-z])", re.I)
_BARE_NUMBER = re.compile(r"(?<=[^\d.,x×*/-])([6-9]\d|[1-5]\d\d)(?![\d.,x×*/-])", re.I)
_BARE_CENTIMETRES = re.compile(r"(?<=[ _=])([1-4]\d(?:[.,]\d)?)(?![\w.,×*/-])")
_MASSIVE = {"concrete", "precast", "cast", "masonry", "brick", "block", "light_block"}
_RATING = re.compile(r"\b(r?ei|ew|f|rw|bs|type?)[ =]?\d+|\d+ ?(min|db)", re.I)


class Case(NamedTuple):
    type_name: str
    clues: tuple[str, ...]
    quotes: Mapping[str, str]  # the word behind each clue from the vocabulary
    foreign_code: str  # authored in another system


@dataclass(frozen=True)
class Evidence:
    cases: list[Case]  # in an order that does not depend on the order of the walls
    case_of: Ints  # for each wall


def gather(
    walls: pd.DataFrame,
    places: pd.DataFrame,
    foreign_codes: pd.Series,
    abbreviations: Mapping[str, str] | None = None,
) -> Evidence:
    written = pd.concat([walls.type_name, walls.materials, walls.storey]).dropna().unique()
    terms = vocabulary.load(abbreviations, written.tolist())
    # Glazed partitions and doors are drawn in the curtain wall family too: its name is no clue.
    texts = [walls.type_name, walls.family.mask(walls.is_curtain), walls.materials, foreign_codes]
    millimetres = (walls.width_m.where(walls.width_m > 0) * 1000).to_numpy()
    facts = _facts(walls, places)
    columns = [pd.factorize(text.fillna(""), sort=True) for text in texts]
    keys = [codes for codes, _ in columns] + [codes for codes, _ in facts]
    keys.append(np.searchsorted(list(THICKNESSES.values()), millimetres / 1000, "right"))
    first, case_of = _distinct(keys)

    usual = pd.Series(millimetres).groupby(keys[0]).median().to_numpy()
    names, families, materials, foreign = ([*values[codes[first]]] for codes, values in columns)
    found = zip(*(np.array(labels)[codes[first]].tolist() for codes, labels in facts), strict=True)
    readings: dict[tuple[str, ...], dict[str, str]] = {}
    cases = []
    for i, (wall, wall_facts) in enumerate(zip(first, found, strict=True)):
        width = millimetres[wall] if millimetres[wall] > 0 else _stated_thickness(names[i], terms)
        size = next((name for name, limit in THICKNESSES.items() if width / 1000 < limit), "")
        key = (names[i], families[i], materials[i], size)
        if key not in readings:
            readings[key] = _read(terms, *key)
        typical = np.nan_to_num(usual[keys[0][wall]], nan=width, posinf=np.nan)
        exact = f"{SIZE}:{typical + 0.1:.0f}" if typical > 0 else ""
        clues = (*readings[key], *filter(None, (size, exact, *wall_facts)))
        cases.append(Case(names[i], clues, readings[key], foreign[i]))
    return Evidence(cases, case_of)


def _distinct(keys: list[Ints]) -> tuple[Ints, Ints]:
    """One row for each combination of the keys, in sorted order, and each row's combination."""
    order = np.lexsort(keys[::-1])
    starts = np.ones(len(order), dtype=bool)
    starts[1:] = np.diff(np.column_stack(keys)[order], axis=0).any(axis=1)
    combination = np.empty(len(order), dtype=np.intp)
    combination[order] = np.cumsum(starts) - 1
    return order[starts], combination


def _read(terms: Vocabulary, name: str, family: str, materials: str, size: str) -> dict[str, str]:
    """The clues in a wall's texts, each with the word that gave it."""
    name = name.replace("Curtain Wall:", "glazing ")
    name = f"{_FAMILY.sub('', family)} {_FAMILY.sub('', name)}"
    layers = [term for layer in materials.split("|")[:20] for term in terms.read(layer)]
    clues = concept_clues(terms.read(name), layers, is_sheet=size == "sheet")
    if size not in ("medium", "thick") and _is_facade_skin(clues):
        clues[f"{NAME}:cladding"] = clues[f"{NAME}:exterior"]
    spelled = {word for word in words(name) + words(materials) if len(word) > 1}
    return clues | {f"{WORD}:{word}": word for word in sorted(spelled)}


def _is_facade_skin(clues: Collection[str]) -> bool:
    """A "timber facade" that names no wall, and nothing behind the timber, is cladding."""
    concepts = {clue.partition(":")[2] for clue in clues}
    return f"{NAME}:exterior" in clues and {"exterior"} < concepts <= {"exterior", *SKINS}


def concept_clues(
    named: Iterable[Term], layers: Iterable[Term] = (), *, is_sheet: bool = False
) -> dict[str, str]:
    """Tiles alone are a finish. Tiles beside blockwork are one layer of a wall."""
    known = knowledge()
    found = [(NAME, term) for term in named]
    # "Exterior finish" or "structure" among the materials speaks of a layer, not of the wall.
    found += [(MATERIAL, t) for t in layers if t.concept not in ("interior", "bearing", "wall")]
    has_core = not is_sheet and any(t.concept in known.cores and not t.aside for _, t in found)
    names_wall = any(term.concept == "wall" for _, term in found)
    has_insulation = any(term.concept == "insulation" for _, term in found)
    if has_insulation and not has_core:
        found = [(s, t._replace(concept=ON_INSULATION.get(t.concept, t.concept))) for s, t in found]
    clues: dict[str, Term] = {}
    sources: dict[str, str] = {}
    for source, term in found:
        if term.concept in sources or term.concept not in known.says:
            continue
        if term.aside and term.concept not in known.layers:
            continue
        # "Wall above door" and "Wall, floor 2" name another element only to say where they are.
        is_place = names_wall and term.concept in OTHER_ELEMENTS
        is_coat = has_insulation and term.concept == "membrane"
        is_layer = term.concept in known.layers and (has_core or term.aside or is_place or is_coat)
        sources[term.concept] = LAYER if is_layer else source
        clues[f"{sources[term.concept]}:{term.concept}"] = term
    return {clue: term.word for clue, term in clues.items()}


def _stated_thickness(name: str, terms: Vocabulary) -> float:
    """In millimetres, where a table has names only."""
    name = name[:MAX_LETTERS]
    if re.search(r"stud|\d ?[x×] ?\d|[\"']", name, re.I):
        return np.nan  # the size of a stud or a tile, or not metric
    stated = _MILLIMETRES.findall(name)
    sizes = [float(n.replace(",", ".")) * (10 if unit.lower() == "cm" else 1) for n, unit in stated]
    unrated = _RATING.sub("", name)
    sizes = sizes or [float(n) for n in _BARE_NUMBER.findall(unrated)]
    if not sizes and any(term.concept in _MASSIVE for term in terms.read(name)):
        # "KS 17,5" is in centimetres: nothing massive is that thin in millimetres.
        sizes = [float(n.replace(",", ".")) * 10 for n in _BARE_CENTIMETRES.findall(unrated)]
    return max(sizes, default=np.nan)


_Fact = tuple[Ints, tuple[str, ...]]  # which of the clues each wall has; "" is none


def _facts(walls: pd.DataFrame, places: pd.DataFrame) -> list[_Fact]:
    height = walls.height_m.to_numpy()
    exposure = places.exposure.to_numpy()
    functions = ("foundation", "retaining", "soffit", "core shaft")
    function = walls.function.str.lower()
    return [
        (walls.is_curtain.to_numpy(np.intp), ("", "curtain_wall")),
        *_side(walls, function, exposure),
        _bearing(walls),
        (
            pd.Index(functions).get_indexer(function) + 1,
            ("", *(f"function_{name.split()[0]}" for name in functions)),
        ),
        (np.select([height >= LOW_M, height > 0], [2, 1]), ("", "low", "tall")),
        (exposure, EXPOSURES),
        _type_exposure(walls, exposure),
        (places.lines_another.to_numpy(np.intp), ("", "lines_another")),
        (_flag(places.below_ground), ("", "above_ground", "below_ground")),
    ]


def _flag(values: pd.Series) -> Ints:
    """0 for unknown, 1 for no and 2 for yes."""
    return np.asarray(values.to_numpy(float, na_value=-1) + 1, dtype=np.intp)


def _side(walls: pd.DataFrame, function: pd.Series, exposure: Ints) -> list[_Fact]:
    """The external flag, trusted as far as the whole model shows that someone has kept it."""
    flag = _flag(walls.is_external)
    flag[(flag == 0) & (function == "interior").to_numpy()] = 1
    flag[(flag == 0) & (function == "exterior").to_numpy()] = 2
    inside, outside = (flag == 1).sum(), (flag == 2).sum()
    # A flag that is the same throughout is the template's.
    untouched = inside + outside >= 10 and walls.type_name.nunique() > 1
    internal = "internal_by_default" if untouched and not outside else "flagged_internal"
    external = "external_by_default" if untouched and outside > 9 * inside else "flagged_external"
    seen = (exposure == position.OPEN, exposure == position.ENCLOSED)
    agreement = [flag[(flag > 0) & rows] == value for rows, value in zip(seen, (2, 1), strict=True)]
    confirmed = all(len(agreeing) >= 4 and agreeing.mean() >= 0.7 for agreeing in agreement)
    return [
        (flag, ("", internal, external)),
        (flag * confirmed, ("", "confirmed_internal", "confirmed_external")),
    ]


def _bearing(walls: pd.DataFrame) -> _Fact:
    flag = _flag(walls.load_bearing)
    return flag, ("", "flagged_nonbearing" if (flag == 2).any() else "", "flagged_bearing")


def _type_exposure(walls: pd.DataFrame, exposure: Ints) -> _Fact:
    """Most types keep to one side, so a type's other walls correct what one wall's rays miss."""
    openness = np.array([np.nan, 0, 0.5, 1, np.nan])[exposure]
    of_type = pd.Series(openness).groupby(walls.type_name.to_numpy())
    share = of_type.transform("mean").where(of_type.transform("count") >= 3).to_numpy()
    share = np.where((walls.type_name != "") & ~np.isnan(openness), share, np.nan)
    return np.select([share >= 0.65, share <= 0.25], [1, 2]), ("", "type_open", "type_enclosed")
