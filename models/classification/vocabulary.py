"""Finding building terms in the names of types, materials, storeys and codes."""

import itertools
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from models.errors import BadInput

FOLDER = Path(__file__).parent / "data" / "vocabulary"
MAX_LETTERS = 400  # a name says what it has to say long before this
ABBREVIATION_LETTERS = 3
SPOKEN_EVERYWHERE = "en"
COMPOUND_LETTERS = 5  # shorter terms would turn up inside unrelated words

_PLAIN = str.maketrans({"æ": "ae", "ø": "o", "œ": "oe"})
_SPELLED_OUT = str.maketrans({"ø": "oe", "ö": "oe", "ä": "ae", "ü": "ue", "å": "aa"})
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-zæøåäöü]{2})(?=[A-ZÆØÅÄÖÜ])")
_ACCENT = re.compile("[\u0300-\u036f]")
_STUD_SIZE = re.compile(r"(?<![\d.,])2 ?x ?[468](?![\d.,])", re.IGNORECASE)


class Term(NamedTuple):
    concept: str
    word: str  # as it stands in the text
    aside: bool = False  # it follows "with", so it describes an addition


def fold(text: str) -> str:
    """Lower case without accents."""
    text = text.casefold()
    if text.isascii():
        return text
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN)))


def words(text: str) -> list[str]:
    composed = unicodedata.normalize("NFC", text[:MAX_LETTERS])
    return _WORD.findall(fold(_CAMEL.sub(" ", composed)))


def as_written(word: str, text: str) -> str:
    """A folded word with the accents and capitals that it has in the text, if it is there."""
    return next((w for w in _WORD.findall(text[:MAX_LETTERS]) if fold(w) == word), word)


class Vocabulary:
    def __init__(self, concepts: Mapping[str, list[str]]) -> None:
        """Take the concepts of each term. A space at either end ties it to a word's edge."""
        self._concepts = concepts
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for term in sorted(concepts, key=len, reverse=True):
            self._by_start[term[:3]].append(term)
        self._read = lru_cache(maxsize=8192)(self._read_words)

    def read(self, text: str) -> tuple[Term, ...]:
        return self._read(" ".join(words(_STUD_SIZE.sub(" stud ", text))))

    def _read_words(self, text: str) -> tuple[Term, ...]:
        found: list[Term] = []
        text = f" {text} "
        aside, negated_at, dropped_until = False, -1, 0
        for start, end, term in self.scan(text):
            concepts = self._concepts[term]
            if "with" in concepts:
                aside = bool(found) or start > 1
            elif "without" in concepts:
                dropped_until = text.find(" ", end + 1)
            elif "not" in concepts:
                negated_at = end
            elif start >= dropped_until:
                if negated_at >= 0 and start - negated_at <= 1:
                    concepts = ["nonbearing"] if "bearing" in concepts else []
                word = text[text.rfind(" ", 0, start) + 1 : text.find(" ", end)]
                found += [Term(concept, word, aside) for concept in concepts]
        return tuple(found)

    def scan(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The longest term at each place, so that glass wool is not glass."""
        at = 0
        while at < len(text) - 2:
            term = self._longest(text, at)
            if term.startswith(" ") and len(self._longest(text, at + 1)) > len(term):
                term = ""
            if term:
                start = at + term.startswith(" ")
                at = start + len(term.strip())
                yield start, at, term
            else:
                at += 1

    def _longest(self, text: str, at: int) -> str:
        for term in self._by_start.get(text[at : at + 3], ()):
            if text.startswith(term, at):
                return term
        return ""


def _spellings(entry: str) -> set[str]:
    """`=` asks for a whole word, and `*` lets a short term run on at that end."""
    term = entry.strip("=*")
    is_free = len(term) >= COMPOUND_LETTERS and entry == term
    before = "" if is_free or entry.startswith("*") else " "
    after = "" if is_free or entry.endswith("*") else " "
    forms = {term} if term.isascii() else {fold(term), fold(term.translate(_SPELLED_OUT))}
    if " " in term:
        forms |= {form.replace(" ", "") for form in forms}
    return {before + form + after for form in forms}


@cache
def _meanings() -> dict[str, dict[str, list[str]]]:
    """For each term, its concepts in each language that has it."""
    meanings: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for path in sorted(FOLDER.glob("*.toml")):
        language = path.stem
        for concept, entries in tomllib.loads(path.read_text("utf-8")).items():
            for entry in entries.split(","):
                for term in _spellings(entry.strip()):
                    meanings[term].setdefault(language, []).append(concept)
    return dict(meanings)


@lru_cache(maxsize=8)
def _vocabulary(
    languages: frozenset[str], is_clear: bool, abbreviations: tuple[tuple[str, str], ...]
) -> Vocabulary:
    concepts = {}
    for term, meanings in _meanings().items():
        spoken = [said for language, said in meanings.items() if language in languages]
        if spoken or SPOKEN_EVERYWHERE in meanings or not (is_clear and _is_short(term)):
            said = itertools.chain.from_iterable(spoken or meanings.values())
            concepts[term] = list(dict.fromkeys(said))
    for short, meaning in abbreviations:
        concepts[f" {' '.join(words(short))} "] = _explained(short, meaning)
    return Vocabulary(concepts)


def _explained(short: str, meaning: str) -> list[str]:
    if not words(short):
        raise BadInput(f"The abbreviation '{short}' has no letters.")
    if not (terms := load().read(meaning)):
        raise BadInput(
            f"'{short}' is explained as '{meaning}', which holds no building term that Wythe "
            "knows. Use plain words, such as 'precast concrete' or 'interior'."
        )
    return [term.concept for term in terms]


def _is_short(term: str) -> bool:
    return len(term.strip()) <= ABBREVIATION_LETTERS


def _languages(texts: Iterable[str]) -> dict[str, float]:
    """For each language, how many terms in the texts are its own."""
    spelled = {" ".join(words(text)) for text in texts}
    found = {term for text in spelled for _, _, term in load().scan(f" {text} ")}
    votes: dict[str, float] = defaultdict(float)
    for term in sorted(found):
        if not _is_short(term):
            for language in (meanings := _meanings()[term]):
                votes[language] += 1 / len(meanings) ** 2
    return votes


def load(abbreviations: Mapping[str, str] | None = None, texts: Iterable[str] = ()) -> Vocabulary:
    """The built-in terms and an office's own. Refuses an abbreviation that explains nothing.

    `texts` settle what differs by language: "tegel" is a tile in Dutch and a brick in Swedish,
    and "HA" is reinforced concrete only in Spanish.
    """
    votes = _languages(texts)
    # Revit's templates are English, so English names do not rule out the office's language.
    votes.pop(SPOKEN_EVERYWHERE, None)
    most = max(votes.values(), default=0)
    spoken = frozenset(language for language, count in votes.items() if count >= max(1, most / 4))
    return _vocabulary(spoken, most >= 2, tuple(sorted((abbreviations or {}).items())))
