"""Lesson 00 in real JupyterLab, driven in Chromium. Set SCREENSHOTS to a folder to keep pictures of it."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
pytestmark = pytest.mark.skipif(not CHROMIUM or sys.platform == "win32", reason="needs Chromium on PATH, and signals")
expect.set_options(timeout=90_000)


@pytest.fixture
def lab_url(checkout, tmp_path):
    assert checkout.workbook("new", tmp_path / "course").returncode == 0
    jupyter = {f"JUPYTER_{name}_DIR": str(tmp_path / "jupyter" / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "etl_workbook", "lab", "--no-browser"]
    options = {
        "env": checkout.environment | jupyter,
        "cwd": tmp_path / "course",
        "stderr": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen(command, **options) as lab:
        try:
            yield next(
                match[0] for line in lab.stderr if (match := re.search(r"http://127\.0\.0\.1\S+token=\w+", line))
            )
        finally:
            lab.send_signal(signal.SIGINT)
            lab.communicate(timeout=60)
    assert not checkout.server.pid
    assert checkout.processes() == []


def choose(page, *menu):
    page.get_by_role("menuitem", name=menu[0], exact=True).click()
    for item in menu[1:]:
        page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def answer(page, code):
    editor = page.locator(".jp-CodeCell .cm-content", has_text="def in_millions")
    editor.click()
    expect(editor).to_be_focused()
    editor.press("ControlOrMeta+a")
    page.wait_for_function("getSelection().toString().startsWith('def in_millions')")
    page.keyboard.insert_text(f"def in_millions(population):\n    {code}")
    expect(editor).to_contain_text(code)
    editor.press("ControlOrMeta+Enter")
    check = page.locator(".jp-CodeCell .cm-content", has_text='lesson.check("in_millions")')
    check.click()
    check.press("ControlOrMeta+Enter")


def photograph(page, verdict, name):
    if folder := os.environ.get("SCREENSHOTS"):
        verdict.evaluate("element => element.scrollIntoView({block: 'end'})")
        page.mouse.wheel(0, 40)
        page.wait_for_timeout(1500)
        page.screenshot(path=f"{folder}/{name}.png")


def test_a_learner_gets_not_yet_and_then_right(lab_url, checkout, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_ONLY)
        page = browser.new_page(viewport={"width": 1100, "height": 680})
        page.goto(lab_url)
        expect(page.get_by_role("heading", name="Start here")).to_be_visible()
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
        expect(page.locator(".jp-CodeCell .cm-content").first).to_have_class(re.compile("cm-lineWrapping"))
        choose(page, "Run", "Run All Cells")
        page.keyboard.press("ControlOrMeta+b")  # hides the file browser
        verdict = page.locator(".jp-CodeCell", has_text='lesson.check("in_millions")').locator(".jp-OutputArea-output")
        expect(page.locator(".jp-OutputArea-output", has_text="Not tried.").last).to_be_attached()
        expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)  # the page moves until the run ends
        page.locator(".jp-Cell", has_text="Exercise 0.1").evaluate("element => element.scrollIntoView()")
        expect(verdict).to_contain_text("Not tried.")

        answer(page, "return population / 1_000_000")
        expect(verdict).to_contain_text("Not yet.")
        expect(verdict).to_contain_text("Came back:")
        photograph(page, verdict, "light")
        choose(page, "Settings", "Theme", "JupyterLab Dark")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        photograph(page, verdict, "dark")

        answer(page, "return round(population / 1_000_000, 1)")
        expect(verdict).to_contain_text("Right.")
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
    assert "right      in_millions" in checkout.workbook("progress", "00", cwd=tmp_path / "course").stdout


def test_a_figure_has_its_alt_text_and_the_slider_starts_with_a_picture(lab_url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_ONLY).new_page()
        page.goto(lab_url.replace("00_start_here", "06_iss_time_series"))
        expect(page.get_by_text("| Idle")).to_be_visible()
        choose(page, "Run", "Run All Cells")
        cell = page.locator(".jp-CodeCell", has_text="import ipywidgets")
        expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\d"))
        cell.evaluate("cell => cell.scrollIntoView()")  # an output is drawn only when it comes into view
        expect(cell.locator(".widget-slider")).to_be_visible()
        expect(cell.get_by_alt_text("A world map with the station at row")).to_be_visible()
