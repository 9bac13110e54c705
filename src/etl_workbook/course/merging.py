"""Bring a new edition of a lesson into a notebook that has been worked in.

A cell's id comes from the text that it was given with, so a cell whose text no longer fits its id has been edited.
The only cells ever dropped are those that we gave and nobody edited.
"""

import copy
import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from etl_workbook.course.editions import text_id

GIVEN_ID = re.compile(r"([0-9a-f]{12})(-\d+)?")
ASSIGNMENT = re.compile(r"^(\w+)\s*[:=].*", re.MULTILINE)
BOTH_VERSIONS = (
    "> **Changed by an update.** You had edited the cell above, and the lesson now has the one below in its place. "
    "Delete the one that you do not want, and this note."
)
NEW_START = (
    "> **Changed by an update.** Your answer is above, as you left it. The exercise now starts from this:\n\n"
    "````python\n{}\n````"
)


@dataclass
class Merged:
    notebook: NotebookNode
    cells_brought: int = 0
    notes: int = 0  # places where the learner has something to look at


def is_as_given(cell: NotebookNode) -> bool:
    return _given_id(cell) == text_id(cell.cell_type, cell.source) and not cell.get("attachments")


def merge(mine: NotebookNode, new: NotebookNode) -> Merged:
    """The new edition's cells in its order. Each of the learner's own cells follows the one that it followed."""
    partners = _partners(mine.cells, new.cells)
    own_cells: dict[int, list[NotebookNode]] = defaultdict(list)
    after = -1
    for place, cell in enumerate(mine.cells):
        if place in partners:
            after = partners[place]
        elif not is_as_given(cell):
            own_cells[after].append(cell)

    merged = Merged(copy.deepcopy(mine))
    earlier = {new_place: mine.cells[place] for place, new_place in partners.items()}
    cells = list(own_cells[-1])
    for place, cell in enumerate(new.cells):
        brought = _bring(earlier.get(place), cell)
        merged.cells_brought += place not in earlier or brought[0].source != earlier[place].source or len(brought) > 1
        merged.notes += len(brought) > 1
        cells += brought + own_cells[place]
    merged.notebook.cells = list(_with_distinct_ids(copy.deepcopy(cells), {cell.id for cell in new.cells}))
    merged.notebook.metadata["workbook"] = new.metadata.workbook
    merged.notebook.nbformat_minor = max(mine.nbformat_minor, new.nbformat_minor)
    return merged


def _bring(mine: NotebookNode | None, new: NotebookNode) -> list[NotebookNode]:
    if mine is None:
        return [new]
    kept = copy.deepcopy(mine)
    kept.id = new.id
    tags = list(dict.fromkeys([*new.metadata.get("tags", []), *mine.metadata.get("tags", [])]))
    kept.metadata.update(new.metadata | ({"tags": tags} if tags else {}))
    if _same_text(mine, new) or _given_id(mine) == _given_id(new):
        return [kept]
    if is_as_given(mine):
        return [new]
    if "exercise" in new.metadata:  # with an id that is not ours, there is no telling what it started from
        return [kept, new_markdown_cell(NEW_START.format(new.source))] if _given_id(mine) else [kept]
    if _is_parameters(new):
        names = set(ASSIGNMENT.findall(mine.source))
        kept.source += "".join(f"\n{line[0]}" for line in ASSIGNMENT.finditer(new.source) if line[1] not in names)
        return [kept]
    return [NotebookNode(mine | {"id": None}), new_markdown_cell(BOTH_VERSIONS), new]


def _partners(mine: list[NotebookNode], new: list[NotebookNode]) -> dict[int, int]:
    """For each of the learner's cells that stands for one of the new edition's, the place of that one."""
    partners: dict[int, int] = {}
    # From the surest sign to the least sure. Some editors drop ids, and a copied cell has its original's metadata.
    signs: list[Callable[[NotebookNode], object]] = [
        lambda cell: cell.get("id"),
        lambda cell: _given_id(cell) and cell.metadata.get("exercise"),
        lambda cell: cell.metadata.get("exercise"),
        _is_parameters,
        lambda cell: (cell.cell_type, cell.source.strip()),
    ]
    for sign in signs:
        free = defaultdict(list)
        for place in sorted(set(range(len(new))) - set(partners.values())):
            free[sign(new[place])].append(place)
        for place, cell in enumerate(mine):
            if place not in partners and sign(cell) and free[sign(cell)]:
                partners[place] = free[sign(cell)].pop(0)
    _pair_corrected(mine, new, partners)
    return partners


def _pair_corrected(mine: list[NotebookNode], new: list[NotebookNode], partners: dict[int, int]) -> None:
    """A cell that the author has corrected has a new id. It is the most alike of those left in the same gap."""
    taken, start = set(partners.values()), 0
    for place, cell in enumerate(mine):
        if place not in partners and _given_id(cell) and "exercise" not in cell.metadata:
            end = next((later for later in range(start, len(new)) if later in taken), len(new))
            likeness = {
                other: difflib.SequenceMatcher(None, cell.source.split(), new[other].source.split()).ratio()
                for other in range(start, end)
                if new[other].cell_type == cell.cell_type and "exercise" not in new[other].metadata
            }
            if likeness and max(likeness.values()) >= 0.3:
                partners[place] = max(likeness, key=likeness.__getitem__)
                taken.add(partners[place])
        start = partners[place] + 1 if place in partners else start


def _with_distinct_ids(cells: list[NotebookNode], given: set[str]) -> Iterator[NotebookNode]:
    used: set[str] = set()
    for cell in cells:
        # An edited cell that the lesson no longer has is the learner's own from now on.
        if not cell.get("id") or cell.id in used or (_given_id(cell) and cell.id not in given):
            cell.id = new_markdown_cell().id
        used.add(cell.id)
        yield cell


def _given_id(cell: NotebookNode) -> str | None:
    found = GIVEN_ID.fullmatch(cell.get("id") or "")
    return found[1] if found else None


def _same_text(one: NotebookNode, other: NotebookNode) -> bool:
    return (one.cell_type, one.source.strip()) == (other.cell_type, other.source.strip())


def _is_parameters(cell: NotebookNode) -> bool:
    return "parameters" in cell.metadata.get("tags", [])
