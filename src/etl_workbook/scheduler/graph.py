"""Draw a DAG from left to right, as Airflow's Graph view does."""

from collections import defaultdict

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from etl_workbook.scheduler.results import Dag, DagRun

COLOURS = {"success": "#009E73", "failed": "#D55E00", "upstream_failed": "#E69F00", "skipped": "#CC79A7"}
GREY = "#6B6B6B"
# In inches.
HEIGHT, ROW, GAP, LETTER = 0.6, 0.95, 0.45, 0.085


def draw_graph(subject: Dag | DagRun) -> Figure:
    """A box for each task. Under its name is its operator or, given a run, how it ended."""
    dag = subject.dag if isinstance(subject, DagRun) else subject
    if isinstance(subject, DagRun):
        title, notes = f"{dag.dag_id}: {subject.state}", subject.states
    else:
        title, notes = dag.dag_id, {task.task_id: task.operator for task in dag.tasks.values()}
    width = 0.2 + LETTER * max(map(len, [*notes, *notes.values()]), default=10)
    cells = _cells(dag)
    centres = {task_id: (column * (width + GAP), -row * ROW) for task_id, (column, row) in cells.items()}
    right = max((x for x, _ in centres.values()), default=0) + width / 2 + 0.1
    bottom = min((y for _, y in centres.values()), default=0) - HEIGHT / 2 - 0.1
    left, top = -width / 2 - 0.1, HEIGHT / 2 + 0.9

    figure = Figure(figsize=(right - left, top - bottom))
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    ax.set_axis_off()
    ax.text(left + 0.1, top - 0.1, title, weight="bold", size=12, va="top")
    for task_id, (x, y) in centres.items():
        colour = COLOURS.get(notes[task_id], GREY)
        corner, style = (x - width / 2, y - HEIGHT / 2), "round,pad=0,rounding_size=0.08"
        ax.add_patch(FancyBboxPatch(corner, width, HEIGHT, boxstyle=style, fc="white", ec=colour, lw=2, zorder=2))
        ax.text(x, y + 0.1, task_id, ha="center", va="center", size=10)
        ax.text(x, y - 0.13, notes[task_id], ha="center", va="center", size=9, color=GREY)
    for before, after in dag.edges:
        (x1, y1), (x2, y2) = centres[before], centres[after]
        start, end, bend = (x1 + width / 2, y1), (x2 - width / 2, y2), 0.0
        if y1 == y2 and cells[after][0] - cells[before][0] > 1:  # over the boxes in between
            start, end, bend = (x1, y1 + HEIGHT / 2), (x2, y2 + HEIGHT / 2), -0.6 / (x2 - x1)
        curve = f"arc3,rad={bend}"
        ax.add_patch(
            FancyArrowPatch(start, end, connectionstyle=curve, arrowstyle="-|>", mutation_scale=14, color=GREY)
        )
    return figure


def _cells(dag: Dag) -> dict[str, tuple[int, int]]:
    """Each task's column and row. A task stands to the right of all that it waits for."""
    columns: dict[str, int] = {}
    for task in dag.tasks.values():
        columns[task.task_id] = max((columns[before] + 1 for before in task.upstream), default=0)
    filled: dict[int, int] = defaultdict(int)
    cells = {}
    # Tasks that lead on come first, so that the main line is the top row.
    for task in sorted(dag.tasks.values(), key=lambda task: (not task.downstream, task.task_id)):
        column = columns[task.task_id]
        cells[task.task_id] = column, filled[column]
        filled[column] += 1
    return cells
