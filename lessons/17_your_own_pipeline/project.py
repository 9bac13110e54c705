"""A learner's project outside the notebook, for lesson 17: its files, its environment, and pytest run on it."""

import json
from collections.abc import Mapping
from pathlib import Path

from etl_workbook.checks import Trial

from .helpers import PLAIN

# One process for all the versions, because Python and pytest take longer to start than the tests take to run.
RUN_TESTS = """
import contextlib, gc, io, json, pathlib, sys
gc.disable()  # the process is short, and collecting takes much of its time
import pytest

unused = "cacheprovider unraisableexception threadexception doctest junitxml pastebin stepwise faulthandler".split()
options = ["-qq", "--capture=sys", *(f"-pno:{plugin}" for plugin in unused)]
codes = []
for folder in sorted(pathlib.Path().glob("version_*")):
    for module in [file.stem for file in folder.glob("*.py")]:
        sys.modules.pop(module, None)
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO() if codes else sys.stdout):
        report = ["--tb=no", "--assert=plain", "--exitfirst"] if codes else ["--tb=short"]
        codes.append(int(pytest.main(options + report)))
pathlib.Path("codes.json").write_text(json.dumps(codes), encoding="utf-8")
sys.exit(codes[0])  # the feedback shows this beside the report on the right version
"""
NO_TESTS_FOUND = 5  # pytest's exit code


def write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def run_tests(
    trial: Trial, tests: Path, module: str, bugs: Mapping[str, tuple[str, str]], **settings: str
) -> tuple[int, str, list[str]]:
    """pytest's exit code and report on the right `module`, and a sentence for each bug that the tests let through."""
    for number, version in enumerate([module, *(module.replace(*change) for change in bugs.values())]):
        files = {tests.name.removeprefix("test_"): version.encode(), tests.name: tests.read_bytes(), "pytest.ini": b""}
        write(trial.folder / f"version_{number}", files)
    runner = trial.folder / "run_versions.py"
    runner.write_text(RUN_TESTS, encoding="utf-8")
    finished = trial.run_script(runner, env=PLAIN | settings, shown_as=f"-m pytest {tests.name}")
    right, *broken = json.loads((trial.folder / "codes.json").read_bytes())
    missed = [f"They pass on a version that {bug}." for bug, code in zip(bugs, broken, strict=True) if not code]
    return right, finished.stdout, missed
