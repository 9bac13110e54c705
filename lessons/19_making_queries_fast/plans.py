"""Get a query's plan, and write it without the times and costs that differ from run to run."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Engine

Step = dict[str, Any]

# One process, and the usual price for a page, so that every server chooses the same plan.
EXPLAIN = """
    SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off; SET LOCAL random_page_cost = 4;
    EXPLAIN (ANALYZE, BUFFERS, WAL, TIMING OFF, FORMAT JSON)
"""


def plan_of(engine: Engine, sql: str) -> Step:
    """The top step of the plan. The statement really runs, and whatever it changes is rolled back."""
    with engine.connect().execution_options(no_parameters=True) as connection:
        for _ in range(2):  # a first run also reads PostgreSQL's own tables, and counts their pages
            plan: Step = connection.exec_driver_sql(EXPLAIN + sql).scalar_one()[0]["Plan"]
            connection.rollback()
    return plan


def pages(step: Step) -> int:
    """How many times this step and those under it asked for a page, whether from memory or from the disk."""
    return int(step["Shared Hit Blocks"] + step["Shared Read Blocks"])


def steps(step: Step) -> Iterator[Step]:
    yield step
    for inner in step.get("Plans", []):
        yield from steps(inner)


def describe(plan: Step) -> str:
    return "\n".join([*_lines(plan, depth=0), f"Pages read: {pages(plan):,}"])


def _lines(step: Step, depth: int) -> Iterator[str]:
    name = step["Node Type"] + " Backward" * (step.get("Scan Direction") == "Backward")
    if "Index Name" in step:
        name += f" using {step['Index Name']}"
    if "Relation Name" in step:
        name += f" on {step['Relation Name']}"
    if step.get("Parent Relationship") == "SubPlan":
        name = f"SubPlan: {name}"
    indent = "    " * depth
    yield f"{indent[4:]}{' -> ' * bool(depth)}{name} (rows={step['Actual Rows']:.0f} loops={step['Actual Loops']})"
    for detail in ("Index Cond", "Filter", "Rows Removed by Filter"):
        if step.get(detail):
            yield f"{indent}  {detail}: {step[detail]}"
    for inner in step.get("Plans", []):
        yield from _lines(inner, depth + 1)
