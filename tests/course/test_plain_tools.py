"""papermill and nbval, with no wrapper of ours."""

import os
import subprocess
import sys

import nbformat
import pytest


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        (["sise", "3"], "There is no parameter `sise`. Did you mean `size`?"),
        (["code", "007"], "The parameter `code` cannot be 7"),
        (["size", "True"], "The parameter `size` cannot be True"),
        (["strict", "true"], "The exercise double is not tried, and `strict` is on"),
    ],
)
def test_papermill_is_stopped_by_a_bad_parameter_or_a_strict_blank(checkout, server_url, parameter, message):
    arguments = [checkout.notebook, "out.ipynb", "-p", "database", "", "-p", *parameter]
    finished = checkout.python("papermill", *arguments, WORKBOOK_DATABASE_URL=server_url)
    assert finished.returncode == 1
    assert message in finished.stderr


def test_strict_fails_a_wrong_answer_and_the_word_false_turns_it_off(checkout):
    wrong = checkout.notebook.read_text(encoding="utf-8").replace("...  # your code here", "return number")
    checkout.notebook.write_text(wrong, encoding="utf-8")
    assert checkout.python("papermill", checkout.notebook, "out.ipynb", "-p", "strict", "false").returncode == 0
    strict = checkout.python("papermill", checkout.notebook, "out.ipynb", "-p", "strict", "True")
    assert strict.returncode == 1 and "double is not yet" in strict.stderr


def test_nbval_fails_when_a_number_changes(checkout):
    notebook = nbformat.read(checkout.solved, as_version=4)
    assert notebook.cells[-1].outputs[0].text == "'007' 42\n"
    notebook.cells[-1].outputs[0].text = "'007' 43\n"
    nbformat.write(notebook, checkout.solved)
    finished = checkout.python("pytest", "-p", "etl_workbook.course.pytest_plugin", "--nbval", checkout.solved)
    assert "1 failed, 4 passed" in finished.stdout


def test_nbval_skips_a_lesson_that_cannot_run_here(checkout):
    manifest = checkout.root / "course.toml"
    needing = manifest.read_text(encoding="utf-8").replace('"98_tiny"', '{ folder = "98_tiny", needs = ["telescope"] }')
    manifest.write_text(needing + '[cures]\ntelescope = "It needs a telescope."', encoding="utf-8")
    finished = checkout.python("pytest", "-p", "etl_workbook.course.pytest_plugin", "--nbval", "-rs", checkout.solved)
    assert "5 skipped" in finished.stdout and "It needs a telescope." in finished.stdout


def test_nbval_passes_in_a_new_copy_and_leaves_the_learners_state_alone(workbook, tmp_path):
    assert workbook("new", tmp_path / "copy").returncode == 0
    environment = os.environ | {"WORKBOOK_HOME": str(tmp_path / "home")}
    # Lesson 04 prints log stamps, and a learner's notebook records progress.
    for arguments in ("--nbval solutions/04_track_the_iss.ipynb", "--nbval-lax notebooks/00_start_here.ipynb"):
        command = [sys.executable, "-m", "pytest", *arguments.split()]
        finished = subprocess.run(command, env=environment, cwd=tmp_path / "copy", capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout
    assert not (tmp_path / "home").exists()
