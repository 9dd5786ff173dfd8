"""An estimate's terms from a TOML or JSON file."""

import json
import tomllib
from decimal import Decimal
from pathlib import Path

from connector.files.grids import decode
from connector.files.rate_rows import in_words
from models.costing.terms import Terms
from models.errors import BadInput, TooLarge

MAX_BYTES = 10**6


def read_terms(path: Path) -> Terms:
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"{path.name} is larger than 1 MB, so it cannot be a file of terms.")
    text = decode(path.read_bytes(), path.name)
    parse = json.loads if path.suffix.lower() == ".json" else tomllib.loads
    try:
        return Terms.model_validate(parse(text, parse_float=Decimal))
    except ValueError as error:
        raise BadInput(f"{path.name}: {in_words(error)}.") from None
    except RecursionError:
        raise TooLarge(f"{path.name} is nested too deeply to be a file of terms.") from None
