"""What the surveyor adds to the rates: mark-ups, tax, factors and rules of measurement."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Name = Annotated[str, Field(min_length=1, max_length=200)]
Note = Annotated[str, Field(max_length=500)]
Money = Annotated[Decimal, Field(gt=-(10**13), lt=10**13, decimal_places=2)]
Percent = Annotated[Decimal, Field(gt=-100, le=1000, decimal_places=6)]
Factor = Annotated[Decimal, Field(gt=0, le=1000, decimal_places=12)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class LumpSum(_Frozen):
    """Work that is not modelled."""

    name: Name
    amount: Money


class Markup(_Frozen):
    name: Name
    percent: Percent
    on: Literal["cost", "subtotal", "price"] = Field(
        default="cost",
        description="cost: walls and lump sums. subtotal: those and the mark-ups above. "
        "price: a margin, which is this share of the subtotal that it leads to.",
    )

    @model_validator(mode="after")
    def _margin_leaves_a_cost(self) -> Self:
        if self.on == "price" and self.percent >= 100:
            raise ValueError("a margin on the price must be under 100%")
        return self


class Terms(_Frozen):
    lump_sums: tuple[LumpSum, ...] = Field(default=(), max_length=200)
    markups: tuple[Markup, ...] = Field(default=(), max_length=50)
    vat_percent: Decimal | None = Field(default=None, ge=0, le=100, decimal_places=6)
    budget: Money | None = Field(default=None, gt=0, description="Compared with the total.")

    index_factor: Factor = Field(default=Decimal(1), description="Brings old prices up to date.")
    index_note: Note = ""
    region_factor: Factor = Decimal(1)
    region_note: Note = ""
    openings_threshold_m2: Decimal | None = Field(
        default=None,
        ge=0,
        le=1000,
        decimal_places=6,
        description="Openings up to this size are not deducted from net areas, "
        "unless the rate has a threshold of its own.",
    )

    overlaps: Literal["undecided", "once", "both"] = Field(
        default="undecided", description="How often the shared part of overlapping walls counts."
    )
    overlaps_prefer: tuple[Annotated[str, Field(max_length=500)], ...] = Field(
        default=(),
        max_length=1000,
        description="The types or source models that keep a shared part, best first; * stands "
        "for any text. Between equals the larger wall keeps it.",
    )

    estimate_class: Note = Field(default="", description="Declared by the user, never derived.")
    class_range_percent: tuple[Percent, Percent] | None = Field(
        default=None, description="The low and high side of that class, such as -10 and 20."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.overlaps_prefer and self.overlaps != "once":
            raise ValueError("overlaps_prefer needs overlaps to be 'once'")
        low, high = self.class_range_percent or (0, 0)
        if not low <= 0 <= high:
            raise ValueError("a class range runs from below to above the total, as -10 and 20 do")
        return self

    @property
    def rate_factor(self) -> Decimal:
        return self.index_factor * self.region_factor
