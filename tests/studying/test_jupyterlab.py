"""The ways in which a sitting ends and resumes, in real JupyterLab, driven in Chromium."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from etl_workbook import postgres, processes
from etl_workbook.course import delivery

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
pytestmark = pytest.mark.skipif(not CHROMIUM or sys.platform == "win32", reason="needs Chromium on PATH, and signals")
expect.set_options(timeout=90_000)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Lab:
    """`workbook lab`, and a tab on the address that it prints."""

    def __init__(self, copy, browser):
        folders = {f"JUPYTER_{name}_DIR": str(copy.home / "jupyter" / name) for name in ("CONFIG", "DATA", "RUNTIME")}
        log = copy.root.with_name("lab.log")
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "etl_workbook", "lab", "--no-browser"],
                env=copy.environment | folders | {"SHELL": "/bin/bash", "HOME": str(copy.home)},
                cwd=copy.root,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\S+token=\w+", log.read_text(encoding="utf-8"))):
            assert self.process.poll() is None, log.read_text(encoding="utf-8")
            time.sleep(0.1)
        self.url, self.server = found[0], found[1]
        self.page = browser.new_page(viewport={"width": 1200, "height": 1800})
        self.page.set_default_timeout(90_000)
        self.home = self.page.locator("#workbook-home")

    def open(self):
        self.page.goto(self.url)
        expect(self.page.get_by_text("| Idle")).to_be_visible()
        return self

    def choose(self, *menu):
        self.page.get_by_role("menuitem", name=menu[0], exact=True).click()
        for item in menu[1:]:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def cell(self, words):
        return self.page.locator(".jp-CodeCell").filter(has=self.page.locator(".cm-content", has_text=words))

    def type(self, words, code):
        self.cell(words).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def run(self, words):
        self.cell(words).locator(".cm-content").click()
        self.page.keyboard.press("Shift+Enter")
        return self.cell(words).locator(".jp-OutputArea")

    def answer(self, body):
        self.type("def double", f"def double(number):\n    {body}")
        self.run("def double")
        return self.run('check("double")')

    def run_all(self):
        self.choose("Run", "Run All Cells")
        expect(self.cell("Second sitting").locator(".jp-OutputArea")).to_contain_text("primary key")

    def catch_up(self):
        self.page.get_by_role("button", name="Catch up to here").click()
        expect(self.page.get_by_text("Caught up. Go on")).to_be_visible()

    def from_home(self, button, confirm=None):
        self.page.get_by_role("tab", name="Home").click()
        self.home.get_by_role("button", name=button).first.click()
        if confirm:
            self.page.locator(".jp-Dialog").get_by_role("button", name=confirm).click()

    def press_ctrl_c(self):
        """A terminal sends it to the whole group."""
        everything = processes.descendants(psutil.Process(self.process.pid))
        os.killpg(self.process.pid, signal.SIGINT)
        self.process.wait(60)
        assert not psutil.wait_procs(everything, timeout=30)[1]
        self.page.close()

    def kill(self):
        processes.kill(processes.session(self.process.pid))
        self.process.wait()
        self.page.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_ONLY)


@pytest.fixture
def start_lab(copy, browser):
    with contextlib.ExitStack() as labs:

        def start():
            lab = Lab(copy, browser)
            labs.callback(lab.kill)
            return lab.open()

        labs.callback(postgres.PostgresServer(copy.home / "postgres").stop)
        yield start


def test_work_survives_ctrl_c_an_interrupt_a_killed_kernel_and_kill_9(copy, start_lab):
    del copy.environment["WORKBOOK_DATABASE_URL"]
    lab = start_lab()
    lab.run_all()
    copy.sql("INSERT INTO fruit VALUES ('mine', 9)")
    expect(lab.answer("return number + number")).to_contain_text("Right.")
    lab.press_ctrl_c()
    assert "def double(number):\n    return number + number" in copy.code()
    assert not postgres.PostgresServer(copy.home / "postgres").pid

    lab = start_lab()
    expect(lab.page.locator(".jp-Cell.jp-mod-active")).to_contain_text("%%sql cheap")
    expect(lab.cell("DROP TABLE").locator(".cm-line span").get_by_text("CREATE", exact=True)).to_be_visible()
    lab.catch_up()
    expect(lab.run("Second sitting")).to_contain_text(re.compile("Second sitting: 8 200.*3 rows", re.DOTALL))

    started = copy.files / "started"
    verdict = lab.answer(f"open({str(started)!r}, 'w'); __import__('time').sleep(60)")
    wait_until(started.exists)
    lab.choose("Kernel", "Interrupt Kernel")
    expect(verdict).to_contain_text(re.compile("interrupt", re.IGNORECASE))
    expect(lab.answer("return 2 * number")).to_contain_text("Right.")

    family = processes.descendants(psutil.Process(lab.process.pid))
    processes.kill(one for one in family if "ipykernel_launcher" in one.cmdline())
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Ok").click()
    lab.catch_up()
    lab.type("%%sql cheap", "%%sql cheap\nSELECT name FROM fruit WHERE price < 1")
    expect(lab.run("%%sql cheap")).to_contain_text("apple")
    expect(lab.run('check("cheap")')).to_contain_text("Right.")
    lab.kill()
    assert {"def double(number):\n    return 2 * number", "%%sql cheap\nSELECT name FROM fruit WHERE price < 1"} <= set(
        copy.code()
    )
    assert copy.sql("SELECT count(*) FROM fruit") == [(3,)]


def test_the_home_page_opens_files_resets_restores_and_updates(copy, start_lab, tmp_path):
    lab = start_lab()
    page, report = lab.page, lab.home.get_by_role("status")
    for method, route in [("GET", "home"), ("GET", "place/01"), ("POST", "place/01"), ("POST", "reset")]:
        assert requests.request(method, f"{lab.server}/workbook/{route}", json={"argument": "01"}).status_code == 403
    lab.run_all()
    copy.sql("INSERT INTO fruit VALUES ('mine', 9)")
    lab.type("def double", "def double(number):\n    return number")
    expect(lab.run('check("double")')).to_contain_text("have not run it")
    expect(lab.answer("return number + number")).to_contain_text("Right.")

    page.get_by_role("tab", name="Home").click()
    expect(lab.home).to_contain_text("1 of 3 exercises done")
    expect(lab.home).to_contain_text("01 · Fruit <b>& veg</b>")
    lab.home.get_by_role("button", name="greet.py", exact=True).click()
    page.locator(".jp-FileEditor .cm-content").fill("print('hello, unsaved')")
    lab.from_home("greet.py: not tried")
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("%%writefile greet.py")
    expect(lab.run("%%writefile")).to_contain_text("is kept")
    expect(lab.run('check("greet.py")')).to_contain_text("Right.")

    lab.from_home("Reset Lesson 01", confirm="Reset")
    expect(report).to_contain_text("blank again")
    expect(lab.home).to_contain_text("0 of 3 exercises done")
    assert "number + number" not in "".join(copy.code()) and not copy.files.exists()
    lab.from_home("Look inside")
    expect(page.locator(".jp-DirListing-content")).to_contain_text("lesson_01.json")
    lab.from_home("Restore", confirm="Restore")
    expect(report).to_contain_text("is back as it was")
    assert "unsaved" in (copy.files / "greet.py").read_text(encoding="utf-8")
    assert copy.sql("SELECT count(*) FROM fruit") == [(3,)]

    delivery.write_record(copy.root)
    newer = shutil.copytree(copy.root, tmp_path / "newer", ignore=shutil.ignore_patterns("my-*", "notebooks", ".*"))
    with (newer / "lessons/01_fruit/lesson.py").open("a", encoding="utf-8") as source:
        source.write("\n# %%\nprint('A new cell')\n")
    lab.home.get_by_role("combobox").fill(str(newer))
    lab.from_home("Update", confirm="Update")
    expect(report).to_contain_text("updated notebooks/01_fruit.ipynb")
    lab.from_home("Continue")
    expect(lab.cell("def double")).to_contain_text("return number + number")
    expect(lab.cell("A new cell")).to_be_attached()
    assert json.loads((copy.state / "progress/lesson_01.json").read_bytes()) == {"double": "right", "greet.py": "right"}

    lab.choose("File", "New", "Terminal")
    page.locator(".xterm-screen").click()
    said = tmp_path / "said"
    said.touch()

    def ask_for_progress():  # again, if the shell was not yet listening
        page.keyboard.type("workbook progress >> ../said\n")
        page.wait_for_timeout(1000)
        return said.stat().st_size

    wait_until(ask_for_progress)
    assert "2 right" in said.read_text(encoding="utf-8")
