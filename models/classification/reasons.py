"""Why a code was suggested, in words."""

import numpy as np

from models.classification.answers import ANSWERS, COLUMNS, WORDS, Floats
from models.classification.evidence import Case
from models.classification.specialists import LAYER, MATERIAL, NAME, knowledge
from models.classification.vocabulary import as_written

MOST_CLUES = 4
FOUND_IN = {NAME: "the name has", MATERIAL: "the materials include", LAYER: "a layer is"}
NOTHING_KNOWN = "Too little is known: no telling name, material, flag or position."


def explain(case: Case, answers: Floats, taught: str, *, has_code: bool) -> str:
    """The answers that are fairly sure, and the clues that did most for them."""
    shares = answers.tolist()
    best = [max(columns, key=shares.__getitem__) for columns in COLUMNS.values()]
    sure = [column for column in best if shares[column] >= 0.65]
    known = knowledge()
    lean = np.zeros(len(ANSWERS))
    lean[sure] = 1
    support = {clue: known.weights[clue] @ lean for clue in case.clues if clue in known.weights}
    support.pop(f"{NAME}:wall", None)
    strongest = sorted((c for c in support if support[c] >= 0.5), key=lambda c: -support[c])
    strongest = strongest or list(support)
    because = [taught] if taught else []
    # A compound such as "Betonydervæg" is quoted once, for what it says most strongly.
    by_word = {case.quotes.get(clue, clue): clue for clue in reversed(strongest)}
    because += [_clue(case, clue) for clue in strongest if clue in by_word.values()][:MOST_CLUES]
    if case.foreign_code:
        because.append(f"it is coded {case.foreign_code} in another system")
    if not because:
        return NOTHING_KNOWN
    verdict = ", ".join(WORDS[ANSWERS[column]] for column in sure if ANSWERS[column] != "wall")
    sentence = f"{verdict}: {'; '.join(because)}." if verdict else f"{'; '.join(because)}."
    if not has_code:
        sentence = f"No code is likely enough. {sentence[0].upper()}{sentence[1:]}"
    return sentence[0].upper() + sentence[1:]


def _clue(case: Case, clue: str) -> str:
    source, _, concept = clue.rpartition(":")
    says = knowledge().says[concept]
    if not source:
        return says
    word = as_written(case.quotes[clue], case.type_name)
    return f'{FOUND_IN[source]} "{word}"' + ("" if word.lower() == says else f" ({says})")
