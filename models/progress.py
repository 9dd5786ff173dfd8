"""How long work tells its caller where it is."""

from collections.abc import Callable

# Called with a stage's name and the share of the whole that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def unreported(stage: str, share: float) -> None:
    """The progress of work that nobody is watching."""
