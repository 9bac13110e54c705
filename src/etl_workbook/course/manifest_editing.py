"""Add lessons to the text of a course.toml, keeping its comments and layout."""

from dataclasses import asdict
from typing import Any

import tomlkit

from etl_workbook.course.manifest import Listing, Part


def with_lessons(text: str, parts: list[Part], cures: dict[str, str] | None = None) -> str:
    """Each lesson joins the part of the same title and id, which is made if need be, at the place of its number."""
    document: Any = tomlkit.parse(text)
    for part in (part for part in parts if part.lessons):
        lessons = _table_of(document, part)["lessons"]
        for listing in part.lessons:
            places = [Listing(one if isinstance(one, str) else one["folder"]).place for one in lessons]
            later = [index for index, place in enumerate(places) if place > listing.place]
            lessons.insert(later[0] if later else len(places), _item(listing))
        lessons.multiline(True)
    for need, cure in (cures or {}).items():
        document.setdefault("cures", tomlkit.table()).setdefault(need, cure)
    return tomlkit.dumps(document)


def _table_of(document: Any, part: Part) -> Any:
    tables = document.setdefault("parts", tomlkit.aot())
    for table in tables:
        if (table["title"], table.get("id", "")) == (part.title, part.id):
            return table
    table = tomlkit.table().add("title", part.title)
    table.trivia.indent = "\n"
    if part.id:
        table.add("id", tomlkit.item(part.id).comment("keeps learners' progress, tables and files apart"))
    if not part.in_order:
        table.add("in_order", False)
    tables.append(table.add("lessons", tomlkit.array()))
    return tables[-1]


def _item(listing: Listing) -> Any:
    if not (listing.needs or listing.files):
        return listing.folder
    table = tomlkit.inline_table()
    table.update({key: value for key, value in asdict(listing).items() if value})
    return table
