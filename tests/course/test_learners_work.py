"""Nothing of a learner's is overwritten or lost."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from etl_workbook import postgres
from etl_workbook.practice_api import PracticeApi


def table(url):
    with postgres.connect(url) as cursor:
        cursor.execute("TABLE tiny")
        return cursor.fetchall()


@pytest.fixture
def worked_in(checkout):
    """A learner has answered the exercise, changed a setting, run the notebook and saved it."""
    text = checkout.notebook.read_text(encoding="utf-8")
    edited = text.replace("...  # your code here", "return 2 * number").replace("size = 2", "size = 7")
    checkout.notebook.write_text(edited, encoding="utf-8")
    assert checkout.python("papermill", checkout.notebook, checkout.notebook).returncode == 0
    return checkout


def test_build_run_and_papermill_leave_the_notebook_and_tables_and_restore_undoes_a_reset(worked_in):
    checkout, saved = worked_in, worked_in.notebook.read_bytes()
    url = checkout.workbook("db", "url", "98").stdout.strip()
    checkout.source.write_text(checkout.source.read_text(encoding="utf-8").replace("Tiny", "Small"), encoding="utf-8")

    assert "kept  notebooks/98_tiny.ipynb" in checkout.workbook("build", "98").stdout
    assert checkout.workbook("run", "98").returncode == 0
    assert checkout.python("papermill", checkout.solved, "out.ipynb").returncode == 0

    assert checkout.notebook.read_bytes() == saved
    assert table(url) == [(7,)]
    assert "right      double" in checkout.workbook("progress", "98").stdout

    assert checkout.workbook("reset", "98").returncode == 0

    [backup] = (checkout.root / "state/backups").iterdir()
    assert (backup / "98_tiny.ipynb").read_bytes() == saved
    assert table(postgres.with_database(url, backup.name)) == [(7,)]
    assert "your code here" in checkout.notebook.read_text(encoding="utf-8")
    assert "not tried  double" in checkout.workbook("progress", "98").stdout

    assert backup.name in checkout.workbook("restore").stdout
    assert checkout.workbook("restore", "98").returncode == 0

    assert checkout.notebook.read_bytes() == saved
    assert table(url) == [(7,)]
    assert "right      double" in checkout.workbook("progress", "98").stdout
    assert "stopped" in checkout.workbook("stop").stdout
    assert checkout.processes() == []


def test_the_cell_after_a_kill_has_its_data_back(checkout):
    notebook = nbformat.read(checkout.notebook, as_version=4)
    kill = "server = postgres.learner_server()\npsutil.Process(server.pid).kill()\nwhile server.pid: pass"
    read = "print(lesson.engine.connect().exec_driver_sql('TABLE tiny').all())"
    notebook.cells += map(new_code_cell, ["import psutil\nfrom etl_workbook import postgres", kill, read])
    nbformat.write(notebook, checkout.notebook)
    finished = checkout.python("papermill", checkout.notebook, "out.ipynb")
    assert finished.returncode == 0, finished.stderr
    assert nbformat.read(checkout.root / "out.ipynb", as_version=4).cells[-1].outputs[0].text == "[(2,)]\n"


def test_the_address_of_a_practice_api_is_practice_data_and_never_mixes_with_other_data(checkout, api, tmp_path):
    practice = checkout.python("papermill", checkout.notebook, "out.ipynb", "-p", "source", api.base_url)
    assert practice.returncode == 0, practice.stderr
    assert [path.name for path in (checkout.root / "state/files").iterdir()] == ["lesson_98"]
    assert checkout.workbook("run", "98", "-p", "database", "mine").returncode == 0
    (tmp_path / "universities.json").write_text(json.dumps(api.records("universities")[:3]), encoding="utf-8")
    with PracticeApi(data=tmp_path) as real:
        mixed = checkout.workbook("run", "98", "-p", "database", "mine", "-p", "source", real.base_url)
    assert mixed.returncode == 1 and "holds practice data" in mixed.stdout


def test_check_notices_an_edited_source_and_an_edited_notebook(checkout):
    assert checkout.workbook("build", "98", "--check").returncode == 0
    checkout.source.write_text(checkout.source.read_text(encoding="utf-8").replace("84", "85"), encoding="utf-8")
    checkout.notebook.write_text("not even JSON", encoding="utf-8")
    finished = checkout.workbook("build", "98", "--check")
    assert finished.returncode == 1
    assert "notebooks/98_tiny.ipynb is edited" in finished.stderr
    assert "solutions/98_tiny.ipynb is out of date" in finished.stderr


def test_new_lays_out_blank_notebooks_and_refuses_a_folder_in_use(workbook, tmp_path):
    assert workbook("new", tmp_path).returncode == 0
    notebook = tmp_path / "notebooks/01_extract_from_an_api.ipynb"
    assert "your code here" in notebook.read_text(encoding="utf-8")
    assert (tmp_path / "data/countries.json").exists() and (tmp_path / "docs/glossary.md").exists()
    notebook.write_text("mine", encoding="utf-8")
    assert "already holds files" in workbook("new", tmp_path).stderr
    assert notebook.read_text(encoding="utf-8") == "mine"
