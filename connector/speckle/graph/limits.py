"""How large a graph may be. Each limit is far above a real building's."""

from models.errors import BadInput, TooLarge

MAX_OBJECTS = 1_000_000  # geometry apart; and as many again once instances are placed
MAX_DEPTH = 100


def too_many() -> TooLarge:
    return TooLarge(
        f"This version has more than {MAX_OBJECTS:,} objects, placed copies included. "
        "Publish the building as several models."
    )


def too_deep() -> TooLarge:
    return TooLarge(
        f"This version's objects are nested more than {MAX_DEPTH} levels deep. "
        "Publish it again with a flatter structure."
    )


def cyclic(object_id: str) -> BadInput:
    return BadInput(
        f"This version cannot be read, because object {object_id[:40]} contains itself (a cycle). "
        "Publish the model again."
    )
