"""Long lists are shown a page at a time."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

PAGE_SIZE = 50


@dataclass(frozen=True)
class Pages:
    number: int
    limit: int = PAGE_SIZE

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.limit

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


async def _pages(page: Annotated[int, Query(ge=1, le=10**6)] = 1) -> Pages:
    return Pages(page)


Paging = Annotated[Pages, Depends(_pages)]
