"""Decides which elements are the walls to count, so that each piece of wall counts once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from connector.speckle.producers.descriptions import PRODUCERS
from connector.speckle.producers.elements import Element
from models.measuring import Measurement

# Members that cover much more than their wall's silhouette lie behind each other.
LAYERED_ABOVE = 1.3
STACKED_WITHIN = 0.1  # members whose areas add up to their parent's make it up

_CURTAIN_PART = re.compile(r"OST_CurtainWall(Panels|Mullions)")
# A wall that was modelled in place has its mesh on its type, which has the walls' category.
_WALL_PART = re.compile(r"(?i)Ifc(BuildingElementPart|Member|Plate|Covering)\w*|OST_(Parts|Walls)")
PLACEMENT = re.compile(r"_t[0-9a-zA-Z]+$")


class Assembly:
    """Walls, and what each is made of."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.walls = [element for element in elements if "producer" in element.stated]
        by_key = {element.key: element for element in elements}
        by_id = {wall.element_id: wall for wall in self.walls if wall.element_id}
        self._parents: dict[int, Element] = {}
        self._children: dict[int, list[Element]] = defaultdict(list)
        for element in elements:
            if element.parent is None:
                parent = by_id.get(element.stated.get("host_id", ""))
            else:
                parent = by_key.get(element.parent)
            if parent and parent is not element and element not in self._ancestors(parent):
                self._parents[element.key] = parent
                self._children[parent.key].append(element)
        members = (wall for wall in self.walls if wall.key in self._parents)
        self._member_ids = {wall.stated.get("native_id", "") for wall in members}

    def is_curtain(self, wall: Element) -> bool:
        return wall.stated["is_curtain"] or any(
            _CURTAIN_PART.fullmatch(child.stated["category"])
            for child in self._children.get(wall.key, ())
        )

    def body(self, wall: Element) -> tuple[int, ...]:
        """The elements whose meshes make up the wall."""
        if wall.key not in self._children:
            parts = [wall]
        elif self.is_curtain(wall):
            parts = [wall, *self._descendants(wall)]
        elif wall.has_geometry:
            parts = [wall]
        else:
            parts = [part for part in self._descendants(wall) if self._is_solid_part(part)]
        return tuple(part.key for part in parts if part.has_geometry)

    def is_stacked(self, wall: Element) -> bool:
        """Whether its members stand for it, and are not merely set into it."""
        members = self._members(wall)
        if not members or not PRODUCERS[wall.stated["producer"]].members_are_walls:
            return False
        kind = f"{wall.stated['category']} {wall.stated.get('family')}"
        if not wall.has_geometry or "Stacked" in kind or not (whole := _stated_area(wall)):
            return True
        return abs(sum(map(_stated_area, members)) - whole) < STACKED_WITHIN * whole

    def element_id(self, wall: Element) -> str:
        if wall.element_id:
            return wall.element_id
        if native_id := wall.stated.get("native_id"):
            return native_id + self._placement(wall)
        return wall.object_id

    def counted(self, measured: Mapping[int, Measurement]) -> list[Element]:
        absorbed: set[int] = set()
        for wall in self.walls:
            if wall.key in self._children:
                absorbed.update(each.key for each in self._absorbed(wall, measured))
        if not absorbed and self._all_differ():
            return self.walls
        # A member can be sent twice: within its parent, where it has no id, and on its own.
        seen = {self._identity(wall, measured) for wall in self.walls if wall.key in absorbed}
        counted = set()
        for wall in sorted(self.walls, key=lambda wall: wall.element_id is None):
            identity = self._identity(wall, measured)
            if wall.key not in absorbed and identity not in seen:
                seen.add(identity)
                counted.add(wall.key)
        return [wall for wall in self.walls if wall.key in counted]

    def _all_differ(self) -> bool:
        ids = {wall.stated.get("native_id") or self.element_id(wall) for wall in self.walls}
        return len(ids) == len(self.walls)

    def _absorbed(self, wall: Element, measured: Mapping[int, Measurement]) -> list[Element]:
        """The wall's panels or layers; or the wall itself, where its members stand for it."""
        if self.is_curtain(wall):
            return list(self._descendants(wall))
        members = self._members(wall)
        if not members:
            return []
        if self.is_stacked(wall):
            return [wall]
        if PRODUCERS[wall.stated["producer"]].members_are_walls:
            return []
        if wall.has_geometry or "area_m2" in wall.stated["quantities"]:
            return members
        covered = sum(measured[each.key].area_m2 for each in members if each.key in measured)
        if wall.key in measured and covered > LAYERED_ABOVE * measured[wall.key].area_m2:
            return members
        return [wall]

    def _members(self, wall: Element) -> list[Element]:
        """A curtain wall set into another wall is that wall's guest, not its member."""
        if wall.key not in self._children or self.is_curtain(wall):
            return []
        return [child for child in self._children[wall.key] if self._is_plain_wall(child)]

    def _is_plain_wall(self, element: Element) -> bool:
        return "producer" in element.stated and not self.is_curtain(element)

    def _is_solid_part(self, part: Element) -> bool:
        return self._is_plain_wall(part) or bool(_WALL_PART.fullmatch(part.stated["category"]))

    def _identity(self, wall: Element, measured: Mapping[int, Measurement]) -> Hashable:
        """Copies of a linked file share their ids, so the place is part of what a wall is."""
        stated = wall.stated
        place = stated.get("position", [])
        if not place and (mesh := measured.get(wall.key)):
            place = [mesh.x_m, mesh.y_m, mesh.angle_deg, mesh.base_z_m, mesh.area_m2]
        # The pieces of a split IFC wall share a tag, and each has its own id.
        by_native_id = PRODUCERS[stated["producer"]].members_are_walls and "native_id" in stated
        # Where the place is unknown, another object is another copy, unless it was a member too.
        is_own_copy = not place and stated.get("native_id") not in self._member_ids
        return (
            wall.object_id if is_own_copy else None,
            stated["native_id"] if by_native_id else self.element_id(wall),
            self._placement(wall),
            stated.get("source_model") or wall.source_model,
            stated.get("type_name"),
            tuple(round(value, 3) for value in place),
            tuple(round(area["value"], 4) for area in stated["quantities"].get("area_m2", ())),
        )

    def _placement(self, wall: Element) -> str:
        """The suffix by which Revit's connector tells the placed copies of a link apart."""
        for element in (wall, *self._ancestors(wall)):
            if element.element_id:
                suffix = PLACEMENT.search(element.element_id)
                return suffix[0] if suffix else ""
        return ""

    def _ancestors(self, element: Element) -> Iterator[Element]:
        while parent := self._parents.get(element.key):
            yield (element := parent)

    def _descendants(self, element: Element) -> Iterator[Element]:
        waiting = [element]
        while waiting:
            children = self._children.get(waiting.pop().key, [])
            yield from children
            waiting += children


def _stated_area(wall: Element) -> float:
    areas = wall.stated["quantities"].get("area_m2")
    return areas[0]["value"] if areas else 0
