"""The bodies that say which model to work on, and with what."""

from typing import Any

from pydantic import Field

from service.choices import Choices


class Changes(Choices):
    def changes(self) -> dict[str, Any]:
        """Only what the caller gave, so that the rest stays as it is."""
        return self.model_dump(mode="json", exclude_unset=True, include=set(Choices.model_fields))


class ModelRequest(Changes):
    url: str = Field(
        max_length=2000,
        description="The model's address, as copied from the browser.",
        examples=["https://speckle.example/projects/1e54c0b8fd/models/4d8643094b"],
    )
