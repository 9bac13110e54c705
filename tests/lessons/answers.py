"""Read tests/answers/, for the proofs of the exercises and for the made-up class."""

import functools
import re
from pathlib import Path

ANSWERS = Path(__file__).parents[1] / "answers"


@functools.cache
def answers(entry):
    """For each exercise, pairs of a verdict and the cell that earns it."""
    text = (ANSWERS / f"{entry.slug}.py").read_text(encoding="utf-8")
    parts = re.split(r"^# %% (\S+): (\w+)\n", text, flags=re.M)
    found = {name: [] for name in entry.exercises}
    for name, verdict, code in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        found[name].append((verdict, code if name.isidentifier() else f"%%writefile {name}\n{code}"))
    return found
