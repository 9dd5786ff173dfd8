"""What the classification commands share: from arguments to walls, systems and classifiers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connector.files.code_lists import read_code_list
from models.classification import systems
from models.classification.systems import CodeSystem
from models.errors import BadInput

if TYPE_CHECKING:
    from models.classification.recipes import Trained
    from service.access import Member
    from service.runtime import Service


@dataclass
class Coding:
    system: CodeSystem | None = None
    trained: "Trained | None" = None
    abbreviations: Mapping[str, str] = field(default_factory=dict)


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def is_code_list_file(system: str) -> bool:
    """A name with an ending was meant as a file, even if there is none."""
    path = Path(system)
    return system.lower() not in systems.NAMES and (path.is_file() or path.suffix[1:].isalpha())


def choose_coding(system: str | None, classifier: str | None, project: str = "") -> Coding:
    """The database is opened only if there is one, or something stored is asked for."""
    from service.settings import read_settings

    coding = Coding()
    if system and is_code_list_file(system):
        coding.system, system = read_code_list(Path(system)), None
    settings = read_settings()
    if not classifier and settings.is_embedded and not settings.home.exists():
        coding.system = systems.builtin(system) if system else coding.system
        return coding

    from service.classifiers import get_classifier, load_trained
    from service.code_lists import get_abbreviations, system_for

    with opened(project, classifier=classifier) as (service, member):
        coding.system = system_for(service, member, system) if system else coding.system
        coding.abbreviations = get_abbreviations(service, member)
        if classifier:
            coding.trained = load_trained(service, get_classifier(service, member, classifier).id)
    return coding


@contextmanager
def opened(
    project: str, sources: Sequence[str] = (), classifier: str | None = None
) -> Iterator[tuple["Service", "Member"]]:
    """The project that is named, else the classifier's or the first address's, else none."""
    from connector.speckle.addresses import parse_address
    from service.access import operator
    from service.classifiers import project_of_classifier
    from service.runtime import Service

    with Service() as service:
        url = next(filter(is_url, sources), None)
        if not project and classifier:
            project = project_of_classifier(service, classifier)
        elif not project and url:
            project = parse_address(url, service.speckle.url).project_id
        yield service, operator(project)


@contextmanager
def uploaded(service: "Service", member: "Member", sources: Sequence[str]) -> Iterator[Any]:
    """The sources as a request names them. A worker may be on another machine."""
    from pydantic import ValidationError

    from service import files

    stored = []
    try:
        for path in (Path(source) for source in sources if not is_url(source)):
            with path.open("rb") as content:
                stored.append(files.store_file(service, member, path.name, content))
        yield {"file_ids": [file.id for file in stored], "urls": list(filter(is_url, sources))}
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"{first['loc'][0]}: {first['msg']}.") from None
    finally:
        for file in stored:
            files.delete_file(service, file)


def split_names(names: str | None) -> list[str]:
    return [name.strip() for name in (names or "").split(",") if name.strip()]
