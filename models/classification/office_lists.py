"""Which code each state leads to: by a system's rules, or by the titles of an office's list."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from models.classification import specialists, vocabulary
from models.classification.answers import HAS, STATES, Floats, matching
from models.classification.evidence import OTHER_ELEMENTS, SIZE, WORD, Case, concept_clues
from models.classification.specialists import NAME
from models.classification.systems import CodeSystem, numbered_like
from models.errors import TooLarge

# A title with one of these is about walls. "Concrete" or "exterior" alone could be a stair.
WALL_CONCEPTS = frozenset(
    {"wall", "partition", "party", "lining", "curtain", "cladding", "parapet", "retaining"}
    | {"outer_leaf", "inner_leaf", "drywall", "etics", "cubicle", "foundation", "skirt"}
)
TITLE_CERTAINTY = 1.3  # a title is written with more care than a type name
NO_FIT = 0.02  # below this, a title does not describe a state at all
MISREAD = 0.06  # the share of titles that mean something other than they seem to
MAX_WALL_CODES = 2_000
SHARED_WORD = 1.2  # log odds for each word or size that a wall shares with a title

Pairs = tuple[tuple[str, str], ...]


def state_shares(system: CodeSystem) -> Mapping[str, Floats]:
    """For each code, the share of the walls in each state that get it."""
    if system.rules:
        return _by_rules(system)
    return _for_list(tuple(system.codes.items()), tuple(system.parents.items()))


@lru_cache(maxsize=4)
def _for_list(codes: Pairs, parents: Pairs) -> Mapping[str, Floats]:
    system = CodeSystem("", "", dict(codes), parents=dict(parents))
    titled = _by_titles(system)
    standard = numbered_like(system.codes)
    if standard and _titles_agree(titled, _by_rules(standard), standard):
        return _by_numbering(system, standard, titled)
    total = np.sum(list(titled.values()), axis=0) + NO_FIT
    return {code: (1 - MISREAD) * fit / total for code, fit in titled.items()}


def _by_rules(system: CodeSystem) -> dict[str, Floats]:
    """The first rule that covers a state decides it."""
    shares: dict[str, Floats] = {}
    undecided = np.ones(len(STATES), dtype=bool)
    for rule, codes in system.rules.items():
        states = undecided & matching(rule)
        undecided &= ~states
        for code, weight in codes.items():
            shares.setdefault(code, np.zeros(len(STATES)))[states] = weight / sum(codes.values())
    return shares


def _by_titles(system: CodeSystem) -> dict[str, Floats]:
    """How many times likelier each title makes each state."""
    terms = vocabulary.load(texts=system.codes.values())
    parents = set(system.parents.values())
    read = {
        code: [terms.read(system.codes[step]) for step in reversed(system.lineage(code))]
        for code in system.codes
        if code not in parents
    }
    named = {code: [term for title in titles for term in title] for code, titles in read.items()}
    walls = [code for code, titles in read.items() if _about_walls(titles, len(read))]
    if not walls:
        return {}
    if len(walls) > MAX_WALL_CODES:
        raise TooLarge(f"The code list has more than {MAX_WALL_CODES:,} codes for walls.")
    scores = specialists.weigh([list(concept_clues(named[code])) for code in walls])
    usual = specialists.believe(np.zeros((1, HAS.shape[1])))[0]
    beliefs = specialists.believe(scores * TITLE_CERTAINTY)
    return dict(zip(walls, beliefs / (usual + 1e-9), strict=True))


def _about_walls(titles: Sequence[Sequence[vocabulary.Term]], listed: int) -> bool:
    """The nearest title that names an element decides. A short list is taken to be all walls."""
    for title in titles:
        concepts = {term.concept for term in title if not term.aside}
        if concepts & (WALL_CONCEPTS | OTHER_ELEMENTS):
            return bool(concepts & WALL_CONCEPTS) and "opening" not in concepts
    return listed <= 60 and any(titles)


def _titles_agree(
    titled: Mapping[str, Floats], ruled: Mapping[str, Floats], standard: CodeSystem
) -> bool:
    """An office's 211 may be the standard's 211, or just the eleventh of its second group."""
    usual = specialists.believe(np.zeros((1, HAS.shape[1])))[0]
    votes = 0
    for code, fit in titled.items():
        meant = [share for c, share in ruled.items() if related(standard, c, code)]
        if meant:
            states = usual * np.sum(meant, axis=0)
            votes += 1 if states @ fit > 0.3 * states.sum() else -3
    return votes >= 0


def related(standard: CodeSystem, one: str, other: str) -> bool:
    ours, theirs = standard.lineage(one), standard.lineage(other)
    return ours[-1] in theirs or theirs[-1] in ours


def _by_numbering(
    system: CodeSystem, standard: CodeSystem, titled: Mapping[str, Floats]
) -> dict[str, Floats]:
    """Follow the standard's rules as far as the list goes, and the titles below that."""
    spelling = {standard.listed(code): code for code in system.codes}
    finer: dict[str, list[str]] = {}
    for code in titled:
        for step in standard.lineage(code)[:-1]:
            finer.setdefault(step, []).append(code)
    shares: dict[str, Floats] = {}
    for code, share in _by_rules(standard).items():
        own = next((spelling[s] for s in reversed(standard.lineage(code)) if s in spelling), None)
        fits = {child: titled[child] for child in finer.get(code, [])}
        if own:
            fits[own] = np.ones(len(STATES))
        total = np.sum(list(fits.values()), axis=0) + 1e-12
        for target, fit in fits.items():
            shares[target] = shares.get(target, 0) + share * fit / total
    # An office that has dropped one of two usual codes uses the other.
    kept = np.sum(list(shares.values()), axis=0)
    return {code: share / (kept + MISREAD * (1 - kept)) for code, share in shares.items()}


def shared_words(system: CodeSystem, leaves: Sequence[str], cases: Sequence[Case]) -> Floats:
    """Log odds for titles that the specialists cannot tell apart: by material, word or size."""
    bonus = np.zeros((len(cases), len(leaves) + 1))
    if system.rules:
        return bonus
    terms = vocabulary.load(texts=[system.codes.get(leaf, "") for leaf in leaves])
    leaves_with: dict[str, list[int]] = {}
    for column, leaf in enumerate(leaves):
        title = system.codes.get(leaf, "")
        clues = {f"{WORD}:{word}" for word in vocabulary.words(title) if len(word) > 3}
        clues |= {f"{SIZE}:{number}" for number in re.findall(r"\d{2,3}", title)}
        clues |= {f"{NAME}:{t.concept}" for t in terms.read(title)} - {f"{NAME}:wall"}
        for clue in sorted(clues):
            leaves_with.setdefault(clue, []).append(column)
    for row, case in zip(bonus, cases, strict=True):
        for clue in case.clues:
            if columns := leaves_with.get(clue):
                row[columns] += SHARED_WORD * (2 if clue.startswith(SIZE) else 1)
    # Words sort the titles. They are no reason to be surer that one of them fits.
    bonus[:, -1] = bonus.max(axis=1) / 2
    return bonus
