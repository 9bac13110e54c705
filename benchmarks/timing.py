"""What the benchmarks share: medians of interleaved runs, a whole process's time and memory, and the table."""

import compileall
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from etl_workbook import paths


class Process(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory of the process itself, sampled every 10 ms
    output: str


def compile_the_workbook() -> None:
    """Installed libraries come compiled. Under PYTHONDONTWRITEBYTECODE, a checkout is compiled at every start."""
    compileall.compile_dir(paths.PACKAGE, quiet=1)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(
    ways: Mapping[str, Callable[[], object]], repeat: int = 3, before: Callable[[str], object] | None = None
) -> dict[str, float]:
    """Median seconds of each way. They take turns, so a busy moment hurts them alike. `before(name)` is not timed."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(repeat):
        for name, work in ways.items():
            if before:
                before(name)
            times[name].append(seconds(work))
    return {name: statistics.median(taken) for name, taken in times.items()}


def process(command: Sequence[object], **options: Any) -> Process:
    """Run a command to its end, which must be a success. `options` go to Popen."""
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, **options)
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        taken = time.perf_counter() - start
        output.seek(0)
        text = output.read().decode("utf-8", "replace")
    if child.returncode:
        raise RuntimeError(f"{command} failed:\n{text}")
    return Process(taken, peak / 1e6, text)


def process_medians(ways: Mapping[str, Callable[[], Process]], repeat: int = 3) -> dict[str, Process]:
    """Median time and memory of each way, taking turns. Each way sets itself up and returns `process(...)`."""
    rounds = [{name: way() for name, way in ways.items()} for _ in range(repeat)]
    return {
        name: Process(
            statistics.median(taken[name].seconds for taken in rounds),
            statistics.median(taken[name].megabytes for taken in rounds),
            rounds[-1][name].output,
        )
        for name in ways
    }


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table. Floats get two decimals."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)


def print_growth(name: str, rows: int, small: Process, large: Process) -> None:
    """Print how a command's time and memory grow from a tenth of the rows to all of them."""
    print_table(
        [name, f"{rows // 10:,} rows", f"{rows:,} rows", "growth", "at most"],
        [
            ["seconds", small.seconds, large.seconds, f"{large.seconds / small.seconds:.2f}x", "12x"],
            ["peak MB", small.megabytes, large.megabytes, f"{large.megabytes / small.megabytes:.2f}x", "1.5x"],
        ],
    )
