"""Gives an IFC file back with classification references for its walls.

The new entities are put into the file's own text, so every other byte stays as it was.
"""

import re
import tempfile
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ifcopenshell.guid

from connector.files.ifc_opening import element_ids, parse, read_text, walls_of
from models.errors import BadInput

if TYPE_CHECKING:
    from models.classification.systems import CodeSystem

MARK = "Wythe"  # the name of the associations that Wythe adds, by which it finds them again
# Predictions go under a classification of their own, so that nobody takes them for authored codes.
PREDICTED = " (predicted by Wythe)"

_ENDING = re.compile(rb"ENDSEC\s*;(?:\s|/\*.*?\*/)*END-ISO-10303-21", re.DOTALL)


def give_back(
    path: Path,
    out: Path,
    codes: Mapping[str, str],
    system: "CodeSystem",
    predicted: Collection[str],
) -> int:
    text = read_text(path)
    ifc = parse(text, path.name)
    titles = (system.title, system.title + PREDICTED)
    # Walls that get no code this time keep the one that they were given before.
    firm, guessed = (given_codes(ifc, title) for title in titles)
    if earlier := set().union(*(_earlier(ifc, title) for title in titles)):
        text = _without(text, earlier)
        ifc = parse(text, path.name)
    ids = element_ids(walls_of(ifc))
    coded = {name: codes[name] for name in ids.values() if codes.get(name)}
    if codes and not coded:
        raise BadInput(
            f"None of the coded walls is in {path.name}. Choose the IFC file that the model was "
            "made from."
        )
    firm |= {name: code for name, code in coded.items() if name not in predicted}
    guessed = {name: code for name, code in (guessed | coded).items() if name not in firm}
    lines = []
    for title, wanted in zip(titles, (firm, guessed), strict=True):
        walls = defaultdict(list)
        for number, name in ids.items():
            if name in wanted and _stated(ifc.by_id(number), title) != {wanted[name]}:
                walls[wanted[name]].append(ifc.by_id(number))
        lines += [entity.to_string() + ";" for entity in _classify(ifc, walls, system, title)]
    _write(out, _with(text, lines, path.name))
    return len(coded)


def given_codes(ifc: Any, title: str | None = None) -> dict[str, str]:
    """The codes that Wythe has put into the file, by element id. The last given wins.

    Without a title, those of every system, but no predictions.
    """
    ids = element_ids(walls_of(ifc))
    return {
        ids[wall.id()]: _code(association.RelatingClassification)
        for association in _associations(ifc, title)
        for wall in association.RelatedObjects
        if wall.id() in ids
    }


def _associations(ifc: Any, title: str | None) -> list[Any]:
    return [
        each
        for each in sorted(ifc.by_type("IfcRelAssociatesClassification"), key=lambda e: e.id())
        if each.Name == MARK
        and (name := _system(each.RelatingClassification))
        and (name == title if title else not name.endswith(PREDICTED))
    ]


def _system(reference: Any) -> str | None:
    return getattr(getattr(reference, "ReferencedSource", None), "Name", None)


def _code(reference: Any) -> str:
    return str(reference[1])  # ItemReference in IFC2X3, and Identification since


def _stated(wall: Any, title: str) -> set[str]:
    references = [getattr(each, "RelatingClassification", None) for each in wall.HasAssociations]
    return {_code(reference) for reference in references if _system(reference) == title}


def _earlier(ifc: Any, title: str) -> set[int]:
    """The entities of an earlier run, but for those that something else has come to use."""
    associations = _associations(ifc, title)
    references = [each.RelatingClassification for each in associations]
    systems = [each.ReferencedSource for each in references]
    numbers: set[int] = set()
    for entity in [*associations, *references, *(each for each in systems if each.Source == MARK)]:
        if all(user.id() in numbers for user in ifc.get_inverse(entity)):
            numbers.add(entity.id())
    return numbers


def _classify(
    ifc: Any, walls: Mapping[str, list[Any]], system: "CodeSystem", title: str
) -> Iterator[Any]:
    """Create the entities, each numbered after the file's last."""
    if not walls:
        return
    named = [each for each in ifc.by_type("IfcClassification") if each.Name == title]
    source = named[0] if named else ifc.createIfcClassification(MARK, "", None, title)
    if not named:
        yield source
    for code, members in sorted(walls.items()):
        name = system.label(code).removeprefix(code).strip() or None
        reference = ifc.createIfcClassificationReference(None, code, name, source)
        # The same codes on the same walls give the same file.
        seed = " ".join([title, code, *(str(wall.GlobalId) for wall in members)])
        yield reference
        yield ifc.create_entity(
            "IfcRelAssociatesClassification",
            GlobalId=ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_OID, seed).hex),
            OwnerHistory=members[0].OwnerHistory,  # IFC2X3 demands one
            Name=MARK,
            RelatedObjects=members,
            RelatingClassification=reference,
        )


def _without(text: bytes, numbers: set[int]) -> bytes:
    names = b"|".join(b"%d" % number for number in numbers)
    entity = rb"#(?:%s)\s*=\s*IFC(?:RELASSOCIATES)?CLASSIFICATION(?:[^';]|'[^']*')*;\r?\n?"
    return re.sub(entity % names, b"", text, flags=re.IGNORECASE)


def _with(text: bytes, lines: list[str], name: str) -> bytes:
    ending = _ENDING.match(text, max(text.rfind(b"ENDSEC"), 0))
    if not ending:
        raise BadInput(f"{name} does not end as an IFC file should. Export it again.")
    newline = "\r\n" if b"\r\n" in text[:1000] else "\n"
    added = "".join(line + newline for line in lines).encode("ascii")
    return b"".join([text[: ending.start()], added, text[ending.start() :]])


def _write(out: Path, text: bytes) -> None:
    """Through a draft, since `out` may be the user's only copy."""
    try:
        with tempfile.TemporaryDirectory(dir=out.parent) as folder:
            draft = Path(folder) / "draft"
            if out.suffix.lower() == ".ifczip":
                with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                    archive.writestr(f"{out.stem}.ifc", text)
            else:
                draft.write_bytes(text)
            draft.replace(out)
    except OSError as error:
        raise BadInput(f"{out.name} cannot be written: {error.strerror}.") from None
