"""A trained classifier. It is plain data, so that storing and loading it runs no code."""

from dataclasses import dataclass, field
from typing import Any

from models.classification.learning import Lessons
from models.classification.systems import CodeSystem


@dataclass(frozen=True)
class Classifier:
    system_json: dict[str, Any]
    lessons: Lessons
    abbreviations: dict[str, str]
    depth: int  # of the finest codes that the office uses; 0 is a top group
    sharpness: float = 1.0  # below 1 where it was too sure of held-out walls
    scores: dict[str, Any] = field(default_factory=dict)
    # For each question, digests of the examples that bore on it.
    seen: dict[str, list[str]] = field(default_factory=dict)
    losses: dict[str, float] = field(default_factory=dict)  # of each specialist on its examples

    @property
    def system(self) -> CodeSystem:
        return CodeSystem.from_json(self.system_json)

    @property
    def codes(self) -> list[str]:
        """The codes that it was taught."""
        return self.lessons.codes

    def lessons_for(self, system: CodeSystem) -> Lessons:
        """In another system only the specialists apply: its codes mean something else."""
        own = self.system
        if own.pattern and system.pattern:
            is_same = own.name == system.name
        else:
            is_same = 2 * sum(map(system.owns, self.codes)) > len(self.codes)
        return self.lessons if is_same else Lessons(self.lessons.trust, self.lessons.specialists)
