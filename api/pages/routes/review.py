"""The review queue, and the page of one wall type."""

from collections import Counter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, Field, Json, ValidationError

from api.pages.colourings import code_colours
from api.pages.formats import counted
from api.pages.paging import Paging
from api.pages.plan import Drawing, draw
from api.pages.subject import ROUTE, OnModel, Subject
from api.pages.visitors import AsContributor
from models.classification.decisions import OTHERWISE, SPLITS, Action, Decision
from models.errors import BadInput, NotFound
from models.walls import storeys
from service import decisions, review
from service.review import Review, SeenType, SplitRule, Verdict

router = APIRouter(prefix=ROUTE)

Show = Literal["open", "authored", "decided", "all"]
Row = dict[str, Any]
# A type's name, its step and the code that was shown. As JSON, since forms alter line breaks.
Seen = Json[tuple[str, int, str | None]]
DONE = {"accept": "Accepted", "correct": "Corrected", "split": "Split", "exclude": "Excluded"}


class Choice(BaseModel):
    """A row's own button sends `only`. The buttons above the rows mean those that are ticked."""

    only: list[Seen] = []
    ticked: list[Seen] = []
    code: str = ""
    reason: str = ""
    by: str = ""
    part: list[Json[str]] = []
    part_code: list[str] = []
    limit_m: str = ""
    show: Show = "open"
    search: str = ""
    page: int = Field(default=1, ge=1)

    @property
    def types(self) -> list[tuple[str, int, str | None]]:
        return self.only or self.ticked


@router.get("/review")
def queue_page(
    model: OnModel,
    pages: Paging,
    show: Show = "open",
    search: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    opened = _open(model)
    counts = Counter(_group(row) for row in opened.rows) + Counter(all=len(opened.rows))
    words = search.strip().casefold()
    rows = [row for row in opened.rows if show in ("all", _group(row))]
    rows = [row for row in rows if words in f"{row['type_name']} {row['label'] or ''}".casefold()]
    if show == "decided":
        rows.sort(key=lambda row: row["decided_at"], reverse=True)
    own = [row for row in opened.rows if row["decided_by"] == model.here.person.name]
    return model.page(
        "review.html",
        review=opened,
        rows=rows[pages.rows],
        total=len(rows),
        pages=pages,
        counts=counts,
        show=show,
        search=search,
        at_risk=sum(row["at_risk"] for row in opened.rows if _group(row) == "open"),
        last=max(own, key=lambda row: row["decided_at"], default=None),
        describe=describe,
    )


@router.get("/review/type")
def type_page(
    model: OnModel, name: str = "", by: str | None = None, storey: str | None = None
) -> Response:
    here, opened = model.here, _open(model)
    row = next((row for row in opened.rows if row["type_name"] == name), None)
    if row is None:
        raise NotFound(f"This version has no wall type '{name}'.")
    rule = (row["decision"] or {}).get("split") or row["split"] or {"by": "side", "codes": {}}
    if by in SPLITS and by != rule["by"]:
        rule = {"by": by, "codes": {}}
    walls = opened.walls[opened.walls.type_name == name]
    steps = decisions.history(here.service, here.member, opened.system.name)
    counts = walls.storey.fillna("").value_counts()
    storey = storey if storey is not None and storey in counts else str(counts.index[0])
    return model.page(
        "review_type.html",
        review=opened,
        row=row,
        rule=rule,
        parts=SPLITS[rule["by"]] or [*filter(None, storeys(walls)), OTHERWISE],
        steps=[step for step in reversed(steps) if step.type_name == name],
        storey=storey,
        storeys={one: counts[one] for one in storeys(walls)},
        materials=walls.materials.mode().tolist(),
        widths=(walls.width_m.min(), walls.width_m.max()),
        drawing=_where_it_stands(opened, name, storey),
        describe=describe,
    )


@router.post("/review/undo")
def undo(here: AsContributor, model: OnModel, choice: Annotated[Choice, Form()]) -> Response:
    try:
        types = [SeenType(type_name=name, step=step) for name, step, _ in choice.types]
    except ValidationError as invalid:
        raise _refusal(invalid) from None
    review.undo(here.service, here.member, model.issued.id, types)
    return _back(model, choice, f"Undid the last decision on {_named(choice)}.")


@router.post("/review/{action}")
def decide(
    here: AsContributor, model: OnModel, action: Action, choice: Annotated[Choice, Form()]
) -> Response:
    try:
        verdicts = [_verdict(action, choice, *seen) for seen in choice.types]
    except ValidationError as invalid:
        raise _refusal(invalid) from None
    review.decide(here.service, here.member, model.issued.id, verdicts)
    return _back(model, choice, f"{DONE[action]} {_named(choice)}.")


def describe(stored: Row) -> str:
    if not stored:
        return "Undone"
    decision = Decision.from_json(stored)
    if decision.split:
        return f"Split by {decision.split.by.replace('_', ' ')} ({decision.split.describe()})"
    if decision.action == "exclude":
        return f"Excluded: {decision.reason}"
    return (
        f"{DONE[decision.action]} {'as' if decision.action == 'accept' else 'to'} {decision.code}"
    )


def _open(model: Subject) -> Review:
    return review.open_review(model.here.service, model.here.member, model.issued.id)


def _group(row: Row) -> str:
    return "open" if row["state"] == "reopened" else str(row["state"])


def _verdict(action: Action, choice: Choice, name: str, step: int, shown: str | None) -> Verdict:
    """Accepting means the code that was on the page, which may no longer be the suggestion."""
    if action == "accept" and not shown:
        raise BadInput(f"There is no suggestion to accept for '{name}'. Give it a code.")
    split = None
    if action == "split":
        given = zip(choice.part, choice.part_code, strict=False)
        codes = {part: code for part, code in given if code.strip()}
        limit_m = choice.limit_m.replace(",", ".").strip() or None
        split = SplitRule.model_validate({"by": choice.by, "codes": codes, "limit_m": limit_m})
    is_typed = action == "correct" and not choice.only
    return Verdict(
        type_name=name,
        step=step,
        action=action,
        code=choice.code.strip() if is_typed else shown,
        split=split,
        reason=choice.reason if action == "exclude" else "",
    )


def _refusal(invalid: ValidationError) -> BadInput:
    error = invalid.errors()[0]
    field = str(error["loc"][0]).removesuffix("_m").replace("_", " ")
    return BadInput(f"The {field} cannot be used. {error['msg']}.")


def _named(choice: Choice) -> str:
    return (
        f"'{choice.types[0][0]}'" if len(choice.types) == 1 else counted(len(choice.types), "type")
    )


def _back(model: Subject, choice: Choice, notice: str) -> Response:
    queue = model.link(
        "/review",
        estimate=model.issued.id if model.issued.dry_run and not model.is_latest else None,
        show=None if choice.show == "open" else choice.show,
        search=choice.search or None,
        page=choice.page if choice.page > 1 else None,
    )
    return model.here.go(queue, notice)


def _where_it_stands(opened: Review, name: str, storey: str) -> Drawing:
    walls = opened.walls[opened.walls.storey.fillna("") == storey]
    labels = opened.codes.label[walls.index].fillna("Unclassified")
    is_of_type = walls.type_name == name
    colours = code_colours(list(labels[is_of_type].unique()))
    return draw(walls, labels.where(is_of_type, "Other types"), colours)
