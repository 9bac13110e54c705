"""Lesson 26's repository is valid, and works for somebody who has only its README."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from nbformat.v4 import new_code_cell

from etl_workbook import postgres
from etl_workbook.course import catalog, markers
from etl_workbook.course.editions import solved_edition
from etl_workbook.publishing.execution import execute

ENTRY = catalog.current().find("26")
GIVEN = ENTRY.folder / "data" / "repository"
README = (GIVEN / "README.md").read_text(encoding="utf-8")
WORKFLOW = ".github/workflows/ci.yml"


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert finished.returncode == 0, finished.stdout[-4000:] + finished.stderr[-4000:]
    return finished.stdout


def write_solution(name, folder):
    cell = next(cell for cell in ENTRY.cells if cell.exercise == name)
    file = folder / Path(name).name
    file.write_text(markers.solved(cell).partition("\n")[2] + "\n", encoding="utf-8")
    return file


@pytest.mark.parametrize(("name", "schema"), [(WORKFLOW, "github-workflows"), ("compose.yaml", "compose-spec")])
def test_a_file_fits_its_published_schema(name, schema, tmp_path):
    file = write_solution(name, tmp_path)
    assert "ok" in run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", file)


def test_the_readme_links_to_files_of_the_repository():
    links = set(re.findall(r"\]\((?!http)(.*?)\)", README))
    assert {link for link in links if not (GIVEN / link).is_file()} <= {*ENTRY.exercises, "docs/finding.png"}
    assert (GIVEN / "docs/architecture.svg").read_bytes() == (ENTRY.folder / "figures/architecture.svg").read_bytes()


@pytest.mark.opt_in
@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflow(tmp_path):
    assert run("actionlint", write_solution(WORKFLOW, tmp_path)) == ""


@pytest.mark.opt_in
@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose, but no Docker engine")
def test_compose_reads_its_file_and_the_settings(tmp_path):
    write_solution("compose.yaml", tmp_path)
    example = (GIVEN / "dot.env.example").read_text(encoding="utf-8")
    (tmp_path / ".env").write_text(example.replace("PASSWORD=", "PASSWORD=tulip47"), encoding="utf-8")
    config = run("docker-compose", "config", cwd=tmp_path, env={"PATH": os.environ["PATH"]})
    assert config.count("POSTGRES_PASSWORD: tulip47") == 2
    assert "POSTGRES_HOST: db" in config


def publish(folder):
    """Run the solved lesson, and commit what it packs."""
    notebook, archive = solved_edition(ENTRY), folder.with_suffix(".zip")
    notebook.cells.append(new_code_cell(f"import shutil; shutil.copy('universities-warehouse.zip', {str(archive)!r})"))
    _, failure = execute(notebook, {"database": "", "strict": True})
    assert not failure
    with ZipFile(archive) as files:
        files.extractall(folder)
    author = ["-c", "user.name=Learner", "-c", "user.email=learner@example.com"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Start"]):
        run("git", *command, cwd=folder)


@pytest.mark.opt_in
@pytest.mark.skipif(sys.platform == "win32", reason="the README's commands are for a POSIX shell")
def test_a_stranger_can_follow_the_readme(tmp_path, database_url, api):
    """It installs the repository's libraries, so it needs a package index."""
    clone, programs = tmp_path / "clone", tmp_path / "bin"
    publish(tmp_path / "published")
    run("git", "clone", tmp_path / "published", clone)
    programs.mkdir()
    (programs / "python").symlink_to(Path(sys.executable).resolve())
    settings = postgres.settings(database_url) | {"API_URL": api.url("universities")}
    (tmp_path / "values").write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()), "utf-8")
    # Once the libraries are installed, the guard that allows only loopback is put back.
    fill_in = f"cat ../values >> .env; export PYTHONPATH='{os.environ['PYTHONPATH']}'"
    commands = re.search(r"```sh\n(.*?)```", README, re.DOTALL)[1]
    script = commands.replace("# then fill in your own values", f"; {fill_in}")
    assert script != commands
    ours = ("POSTGRES_", "WORKBOOK_", "PYTHON", "PYTEST", "VIRTUAL_ENV", "DBT_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}

    printed = run("bash", "-ec", script, cwd=clone, env=environment | {"PATH": f"{programs}:{os.defpath}"})

    print(printed[-2000:])
    finding = re.search(r"A check for .edu recognises .* universities", printed)[0]
    assert finding in (clone / "README.md").read_text(encoding="utf-8")
    assert "The data is fresh." in printed
    assert re.search(r"= \d+ passed", printed) and "skipped" not in printed
    assert "etl-workbook" not in run(clone / ".venv/bin/python", "-m", "pip", "list", env=environment)
    assert set(run("git", "status", "--porcelain", cwd=clone).splitlines()) <= {" M docs/finding.png"}
