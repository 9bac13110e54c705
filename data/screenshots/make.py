"""Take the pictures of Airflow's UI that lesson 14 shows. Needs `chromium` on PATH.

python data/screenshots/make.py
"""

import io
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from etl_workbook import paths, postgres
from etl_workbook.practice_api import PracticeApi
from etl_workbook.scheduler.environment import supplied, url_variables
from etl_workbook.scheduler.server import USER, AirflowServer

HERE = Path(__file__).parent
DAG = "daily_etl_pipeline"
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
PATIENCE = 240  # seconds


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    chromium = shutil.which("chromium") or sys.exit("Install Chromium, so that `chromium` is on PATH.")
    with tempfile.TemporaryDirectory() as home, postgres.temporary_server() as database, PracticeApi() as api:
        os.environ["WORKBOOK_HOME"] = home
        server = AirflowServer(database.url, supplied(database.url, variables=url_variables(api.url)))
        with server.running(port=0), sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)
            page = browser.new_page(base_url=server.url, viewport={"width": 1400, "height": 540}, timezone_id="UTC")
            page.set_default_timeout(PATIENCE * 1000)
            expect.set_options(timeout=PATIENCE * 1000)
            log_in(page, server.password)
            run = f"/dags/{DAG}/runs/{first_run(page)}"
            private = [home, str(paths.CONTENT), server.password]

            page.goto(run)
            page.get_by_role("button", name="Show Graph").click()
            expect(page.locator(".react-flow__node")).to_have_count(3)
            page.wait_for_timeout(3000)
            # The graph opens in the corner, under the buttons. Drag it to the middle.
            page.mouse.move(400, 250)
            page.mouse.down()
            page.mouse.move(500, 410, steps=5)
            page.mouse.up()
            save(page, "airflow-graph.png", private)

            page.set_viewport_size({"width": 1400, "height": 640})
            page.goto(f"{run}/tasks/load_task")
            page.get_by_role("button", name="Show Grid").click()
            expect(page.get_by_text("250 inserted")).to_be_visible()
            page.keyboard.press("w")  # wrap long lines
            save(page, "airflow-task-log.png", private)


def log_in(page: Page, password: str) -> None:
    page.goto("/")
    page.locator("input[name=username]").fill(USER)
    page.locator("input[name=password]").fill(password)
    page.locator("button[type=submit]").click()
    page.get_by_role("link", name="Dags").first.wait_for()


def first_run(page: Page) -> str:
    """Switch the DAG on, and wait for the scheduler to run it."""
    for _ in range(PATIENCE):
        if page.request.patch(f"/api/v2/dags/{DAG}", data={"is_paused": False}).ok:
            for run in page.request.get(f"/api/v2/dags/{DAG}/dagRuns?state=success").json()["dag_runs"]:
                return run["dag_run_id"]
        time.sleep(1)
    sys.exit(f"{DAG} did not succeed in {PATIENCE} seconds.")


def save(page: Page, name: str, private: list[str]) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(3000)  # for tooltips to fade and the graph to settle
    if any(text in page.inner_text("body") for text in private):
        sys.exit(f"{name} would show a path or a password.")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(HERE / name, optimize=True)
    print(name)


if __name__ == "__main__":
    main()
