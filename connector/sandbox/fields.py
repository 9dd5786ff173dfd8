"""The register of GraphQL resolvers, and what they share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from connector.sandbox.access import Refusal
from connector.sandbox.state import Model, Project, Version

Input = Mapping[str, Any]
Resolver = TypeVar("Resolver", bound=Callable[..., Any])


class Fields(dict[str, Callable[..., Any]]):
    """Resolvers by `Type.field`. Each takes the parent, the caller and the field's arguments."""

    def __call__(self, *names: str) -> Callable[[Resolver], Resolver]:
        def register(resolver: Resolver) -> Resolver:
            self.update(dict.fromkeys(names, resolver))
            return resolver

        return register


def find_model(project: Project, model_id: str) -> Model:
    if model_id not in project.models:
        raise Refusal("Model not found", "BRANCH_NOT_FOUND", 404)
    return project.models[model_id]


def find_version(project: Project, version_id: str) -> Version:
    if version_id not in project.versions:
        raise Refusal("Version not found", "COMMIT_NOT_FOUND", 404)
    return project.versions[version_id]
