"""Finds a table's header, which may stand under a title and empty rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from newsdedup.errors import NewsdedupError
from newsdedup.records.fields import list_fields, make_plan
from newsdedup.settings.reading import ReadingSettings

SEARCHED_ROWS = 50


class Header(NamedTuple):
    roles: int
    """How many fields it names; 0 if neither title nor content is among them."""
    position: int
    cells: list[str]

    def headings(self) -> dict[str, str]:
        """A key for each column, and its heading. A second `title` has the key `title.1`."""
        keys: dict[str, str] = {}
        for heading in self.cells:
            key, copy = heading, 0
            while key in keys or (copy and key in self.cells):
                copy += 1
                key = f"{heading}.{copy}"
            keys[key] = heading
        return keys

    def missing(self, file: str, settings: ReadingSettings) -> NewsdedupError:
        named = [name for role, name in settings.field if name and role in ("title", "content")]
        cause = f"no field {named[0]!r}" if named else "no title or content: give --field content=NAME"
        return NewsdedupError(f"{file} has {cause}; the fields seen are {list_fields(self.cells)}")


def find_header(rows: Sequence[Sequence[Any]], settings: ReadingSettings) -> Header:
    """The first row that names the most fields; or, to show the user, the first of the fullest."""
    found = [Header(0, 0, [])]
    for position, row in enumerate(rows[:SEARCHED_ROWS]):
        cells = ["" if cell is None else str(cell) for cell in row]
        plan = make_plan(cells, settings)
        found.append(Header(len(plan.roles()) if plan.has_text else 0, position, cells))
    return max(found, key=lambda header: (header.roles, 0 if header.roles else sum(map(bool, header.cells))))
