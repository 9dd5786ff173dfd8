"""An office's own code lists and abbreviations."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from connector.files import code_lists
from connector.speckle.people import Role
from models.classification import systems, vocabulary
from models.classification.systems import CodeSystem
from models.errors import BadInput, NotFound, TooLarge
from service import registry
from service.access import Member
from service.choices import ABBREVIATIONS
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset

MAX_ABBREVIATIONS = 5_000


def system_for(service: Service, member: Member, name: str) -> CodeSystem:
    """A built-in system, or one of the project's code lists."""
    if name.strip().lower() in systems.NAMES:
        return systems.builtin(name)
    try:
        asset = registry.get_version(service, member, Kind.CODE_LIST, name)
    except NotFound:
        raise NotFound(
            f"There is no code system '{name}'. Choose {', '.join(systems.NAMES)}, "
            "or bring your own code list."
        ) from None
    return load_code_list(service, asset.id)


def import_code_list(
    service: Service, member: Member, path: Path, name: str | None = None, *, promote: bool = True
) -> Asset:
    """Without a name, the list is called after its file."""
    member.require(Role.CONTRIBUTOR, "import a code list")
    name = registry.check_name(name or path.stem[: registry.LONGEST_NAME - 10])
    if name.lower() in systems.NAMES:
        name += " (office)"  # the bare name always means the built-in system
    system = code_lists.read_code_list(path, name)
    content, facts = json.dumps(system.to_json()).encode(), {"codes": len(system.codes)}
    return registry.add_version(
        service, member, Kind.CODE_LIST, name, content, facts, promote=promote
    )


@lru_cache(maxsize=16)
def load_code_list(service: Service, asset_id: str) -> CodeSystem:
    return CodeSystem.from_json(json.loads(registry.read_content(service, asset_id)))


def set_abbreviations(service: Service, member: Member, meanings: Mapping[str, str]) -> Asset:
    """Replace the project's abbreviations. Its watches run again."""
    if len(meanings) > MAX_ABBREVIATIONS:
        raise TooLarge(f"A project has up to {MAX_ABBREVIATIONS:,} abbreviations.")
    if any(len(short) > 100 or len(meaning) > 500 for short, meaning in meanings.items()):
        raise BadInput("An abbreviation has up to 100 characters, and its meaning up to 500.")
    vocabulary.load(meanings)  # refuses one that explains nothing
    content = json.dumps(dict(meanings), sort_keys=True).encode()
    facts = {"abbreviations": len(meanings)}
    return registry.add_version(service, member, Kind.ABBREVIATIONS, ABBREVIATIONS, content, facts)


def get_abbreviations(service: Service, member: Member) -> Mapping[str, str]:
    with service.transaction() as session:
        asset = registry.in_use(session, member.project_id, Kind.ABBREVIATIONS, ABBREVIATIONS)
    return load_abbreviations(service, asset.id) if asset else {}


@lru_cache(maxsize=16)
def load_abbreviations(service: Service, asset_id: str) -> Mapping[str, str]:
    meanings: dict[str, str] = json.loads(registry.read_content(service, asset_id))
    return meanings
