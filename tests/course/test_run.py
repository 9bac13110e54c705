import html
import signal
import socket
import subprocess
import sys
import time

import pytest


def test_run_takes_parameters_and_leaves_pages_and_no_process(checkout):
    finished = checkout.workbook("run", "98", "-p", "code", "0042", "-p", "size", "4", "--out", "out")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    page = (checkout.root / "out/98_tiny.html").read_text(encoding="utf-8")
    assert "'0042' 21" in html.unescape(page) and "# Parameters" in page
    assert "https://" not in page and ".ipynb" not in page
    assert 'href="98_tiny.html"' in (checkout.root / "out/index.html").read_text(encoding="utf-8")
    assert checkout.processes() == []
    assert not checkout.server.folder.exists()


def test_the_site_holds_the_docs_that_a_lesson_links_to(checkout):
    assert checkout.workbook("run", "98").returncode == 0
    pages = {page.stem: page.read_text(encoding="utf-8") for page in (checkout.root / "runs").rglob("*.html")}
    assert 'href="docs/setup.html#what-has-been-run"' in pages["98_tiny"]
    assert 'id="what-has-been-run"' in pages["setup"] and 'href="airflow.html#with-docker-compose"' in pages["setup"]
    assert 'src="data:image/png' in pages["airflow"]
    assert 'href="docs/glossary.html"' in pages["index"]
    assert "# Parameters" not in pages["98_tiny"]


def test_a_folded_answer_stays_inside_its_fold(checkout):
    assert checkout.workbook("run", "98").returncode == 0
    page = (checkout.root / "runs/98_tiny.html").read_text(encoding="utf-8")
    assert page.index("<details>") < page.index("Twice as <strong>much</strong>") < page.index("</details>")


def test_a_failing_run_names_the_cell_and_keeps_the_notebook(checkout):
    finished = checkout.workbook("run", "tiny", "-p", "size", "0")
    assert finished.returncode == 1
    assert "cell [6], which begins `with lesson.engine.begin()" in finished.stdout
    assert "ZeroDivisionError" in finished.stdout and "Traceback" not in finished.stderr
    assert "passes its check" in (checkout.root / "runs/98_tiny.ipynb").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_an_interrupted_run_leaves_no_process(checkout):
    started = checkout.root / "started"
    with checkout.source.open("a", encoding="utf-8") as source:
        source.write(f"\n# %%\nimport time\nopen({str(started)!r}, 'w').close()\ntime.sleep(600)\n")
    with subprocess.Popen(
        [sys.executable, "-m", "etl_workbook", "run", "98"], env=checkout.environment, cwd=checkout.root
    ) as run:
        while not started.exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGTERM)
        assert run.wait(60) != 0
    assert checkout.processes() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "extract_from_api"], "Did you mean 01_extract_from_an_api?"),
        (["run", "01", "-p", "contry", "Peru"], "no parameter `contry`. Did you mean `country`?"),
        (["run", "01", "-p", "strict", "maybe"], "`strict` cannot be 'maybe'"),
        (["run", "01", "-p", "database", "../x"], "`database` cannot be '../x'"),
        (["db", "url", "99"], "There is no lesson '99'"),
    ],
)
def test_bad_input_gets_a_message(workbook, tmp_path, arguments, message):
    finished = workbook(*arguments, cwd=tmp_path)
    assert finished.returncode == 1
    assert message in finished.stderr and "Traceback" not in finished.stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        return held.getsockname()[1]


@pytest.mark.parametrize("command", [["run", "01"], ["doctor"]])
def test_an_unreachable_database_gets_its_cause_and_cure(workbook, tmp_path, closed_port, command):
    url = f"postgresql://ana:hunter2@127.0.0.1:{closed_port}/x"
    finished = workbook(*command, env={"WORKBOOK_DATABASE_URL": url}, cwd=tmp_path)
    said = finished.stdout + finished.stderr
    assert finished.returncode == 1
    assert "refused" in said and "Start that server" in said
    assert "hunter2" not in said and "Traceback" not in said


def test_a_source_that_is_down_gets_its_cause_and_cure(checkout, closed_port):
    finished = checkout.workbook("run", "98", "-p", "source", f"http://127.0.0.1:{closed_port}")
    assert finished.returncode == 1
    assert "cannot be reached" in finished.stdout and 'Set source = "practice"' in finished.stdout


def test_run_never_writes_over_a_learners_notebook(checkout):
    before = checkout.notebook.read_bytes()
    finished = checkout.workbook("run", "98", "--out", "notebooks")
    assert finished.returncode == 1 and "may be your work" in finished.stderr
    assert checkout.notebook.read_bytes() == before
