"""Choose which cells a submission's marks need, and after which cell each answer is judged."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from etl_workbook.grading.cells import Cell
from etl_workbook.grading.names import Names, names_in


@dataclass(frozen=True)
class Plan:
    to_run: set[int]  # the cells, by position
    skips: bool  # whether any of the lesson's own is left out
    checked_at: dict[str, int]  # for each exercise that has no mark yet
    depends_on: dict[str, set[int]]  # the cells that may change its answer


def plan(cells: list[Cell], exercises: list[str], fatal: set[int], parameters: set[str], every_cell: bool) -> Plan:
    """Every cell of the student's is run. Most of the lesson's only show something, and are passed over."""
    everything = set(range(len(cells)))
    graph = Graph([names_in(cell.source) for cell in cells], parameters | {"lesson"})
    needed = [
        position
        for position, cell in enumerate(cells)
        if every_cell or not cell.is_ours or cell.is_blank or cell.source.startswith("%%writefile")
    ]
    to_run = graph.behind(position for position in needed if position not in fatal)
    checked_at, depends_on = {}, {}
    for name in exercises:
        answering = [position for position, cell in enumerate(cells) if cell.answers(name)]
        check = re.compile(rf"""lesson\.check\(\s*["']?{re.escape(name)}\b""")
        checking = [position for position, cell in enumerate(cells) if check.search(cell.source)]
        checked_at[name] = max(checking or answering or [len(cells)])
        depends_on[name] = graph.behind(answering, {name}) if name.isidentifier() else everything
    return Plan(to_run - fatal, to_run | fatal != everything, checked_at, depends_on)


class Graph:
    def __init__(self, cells: list[Names], provided: set[str]) -> None:
        self.cells, self.provided = cells, provided
        self.changeable = {name for cell in cells for name in cell.defined - cell.steady}
        self.uses_of: dict[str, set[str]] = {}
        for cell in cells:
            for name in cell.steady:
                self.uses_of.setdefault(name, set()).update(cell.used)
        self.touched = [cell.defined | cell.changed | (self._reach(cell) & self.changeable) for cell in cells]

    def behind(self, positions: Iterable[int], wanted: Iterable[str] = ()) -> set[int]:
        """These cells, and all that define or may change a name that they use."""
        found, names = set(positions), set(wanted)
        while True:
            names = names.union(*(self.cells[position].used for position in found)) - self.provided
            more = {position for position, own in enumerate(self.touched) if not own.isdisjoint(names)} - found
            if not more:
                return found
            found |= more

    def _reach(self, cell: Names) -> set[str]:
        """What the cell uses, itself or through the notebook's functions."""
        reached, new = set[str](), set(cell.used)
        while new:
            reached |= new
            new = {name for one in new for name in self.uses_of.get(one, ())} - reached
        return reached
