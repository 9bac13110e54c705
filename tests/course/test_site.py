"""The site of a small course, read as files and in Chromium."""

import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from etl_workbook import paths
from etl_workbook.course.catalog import Course
from etl_workbook.course.editions import solved_edition, stamp, write
from etl_workbook.publishing.execution import Run, execute
from etl_workbook.publishing.site.book import Site
from etl_workbook.publishing.site.markup import TAG, Place, words_of
from etl_workbook.publishing.site.prose import Prose

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MANIFEST = """id = "books"
title = "Books & <b>more</b>"
[[parts]]
title = "Basics"
lessons = ["01_loads", "02_reports"]
[[parts]]
title = "Projects"
lessons = ["projects/1_shop"]
"""
GLOSSARY = """# Glossary

| Term | Means | Lesson |
|---|---|---|
| Commit | To make changes last. | 01 |
| Commit (in git) | A snapshot. | project 1 |
| `COPY` | A bulk load. | 01 |
| Upsert | To insert "or" update. | 01 |
"""
LOADS = f"""# %% [markdown]
# # 01 · Loads
#
# ## Insert or update
#
# An **upsert** ends with a **commit**. COPY is quicker. A gap shows as <NA>. <script>document.title = "ran"</script>
#
# ![Three rows go in](figures/rows.svg) ![Far away](http://127.0.0.1:9/far.png)
#
# | {" | ".join(["`a_long_column_name`"] * 8)} |
# |{"---|" * 8}
#
# <details><summary>The cause</summary>A zeppelin.</details>

# %%
from IPython.display import HTML, display

get_ipython().register_magic_function(lambda line, cell: None, "cell", "sql")
print("<b>printed</b>", "{"wide " * 40}")
display(HTML("<table><tr>" + "<td>a value</td>" * 30 + "</tr></table><img src='http://127.0.0.1:9/x.png'>"))
display({{"text/html": "<script>document.title = 'ran'</script>", "text/plain": "A drawn chart"}}, raw=True)
display(HTML("<div style='display: grid; background: url(http://127.0.0.1:9/y.png)'>Laid out</div>"))
dot = "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='9'/>"
display({{"image/svg+xml": dot}}, metadata={{"image/svg+xml": {{"alt": 'A "flat" line'}}}}, raw=True)

# %%
# %%sql
# SELECT 1 FROM books
"""
REPORTS = """# %% [markdown]
# # 02 · Reports
#
# After [the upsert lesson](01_loads.ipynb#Insert-or-update), `upsert` and upserts are known. An upsert, a copy.
"""
SHOP = """# %% [markdown]
# # Shop
#
# Make a **commit**, as [lesson 02](../02_reports.ipynb) did not.

# %%
print("before")

# %%
1 / 0
"""


def run(root, *lessons):
    command = [sys.executable, "-m", "etl_workbook", "run", *lessons]
    return subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")


def read(root, page):
    return (root / "runs" / page).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    root = tmp_path_factory.mktemp("site") / "mon cours #1"
    files = {"course.toml": MANIFEST, "docs/glossary.md": GLOSSARY}
    files["lessons/01_loads/figures/rows.svg"] = (paths.CONTENT / "docs/images/diagram-style.svg").read_text("utf-8")
    for name, text in {"01_loads": LOADS, "02_reports": REPORTS, "projects/1_shop": SHOP}.items():
        files[f"lessons/{name}/lesson.py"] = text
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    (root / "said.txt").write_text(run(root).stdout, encoding="utf-8")
    return root


@pytest.fixture
def copied(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


@pytest.fixture(scope="module")
def phone():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
        yield browser.new_page(viewport={"width": 375, "height": 700})


def test_every_link_leads_to_a_page_and_a_place_on_it(whole):
    links = [
        (page.parent / unquote(path) if path else page, fragment)
        for page in (whole / "runs").rglob("*.html")
        for path, fragment in re.findall(r'href="(?!data:)([^"#]*)#?([^"]*)"', page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 40
    for target, fragment in links:
        assert target.is_file()
        assert not fragment or f'id="{fragment}"' in target.read_text(encoding="utf-8")


def test_terms_and_the_glossary_link_to_each_other(whole):
    def terms(page):
        return re.findall(r'<a class="term"[^>]* href="([^"]*)"[^>]*>(\w+)</a>', read(whole, page))

    assert [words for _, words in terms("01_loads.html")] == ["upsert", "commit", "COPY"]
    assert terms("02_reports.html") == [("docs/glossary.html#term-upsert", "upserts")]
    assert terms("projects/1_shop.html") == [("../docs/glossary.html#term-commit-in-git", "commit")]
    assert 'href="../01_loads.html#term-upsert"' in read(whole, "docs/glossary.html")
    assert 'href="../projects/1_shop.html#term-commit-in-git">project 1<' in read(whole, "docs/glossary.html")


def test_text_stays_text_and_sql_is_coloured(whole):
    page = read(whole, "01_loads.html")
    article = page.partition("<article>")[2]
    assert "<script" not in article and not re.search(r'src="(?!data:)', article) and "<b>" not in page
    for words in ("shows as <NA>. <script>document", "<b>printed</b> wide", "A drawn chart"):
        assert words in words_of(article)
    assert 'alt="A &quot;flat&quot; line"' in page and 'alt="Far away"' in page
    assert '<span class="k">SELECT</span>' in page


@given(st.lists(st.sampled_from([*"<>\"'`*\n []()!", "script", "img src=", "a href=", "javascript:", "//x", "on=1"])))
def test_no_prose_makes_a_script_or_a_request(pieces):
    page = Prose(Place(paths.CONTENT, "docs/a.md", {"docs/a.html"})).render("".join(pieces))
    assert not re.search(r'<script| src=| on=|href="(javascript|//)', " ".join(TAG.findall(page)))


def test_a_failure_links_to_its_cell_from_the_terminal_the_contents_and_the_page(whole):
    assert f"{(whole / 'runs/projects/1_shop.html').as_uri()}#cell-3\n" in (whole / "said.txt").read_text("utf-8")
    page = read(whole, "projects/1_shop.html")
    for text in (read(whole, "index.html"), page):
        assert 'projects/1_shop.html#cell-3">Go to the cell' in text
    assert "ZeroDivisionError" in page.partition('class="cell stopped" id="cell-3"')[2] and "\x1b" not in page


def test_a_kernel_that_dies_is_a_failure_of_its_cell():
    cells = [nbformat.v4.new_code_cell(code) for code in ("import os", "os._exit(1)", "print(size)")]
    notebook, reason = execute(nbformat.v4.new_notebook(cells=cells), {"size": float("inf")})
    assert reason == "cell [3], which begins `os._exit(1)`\nDeadKernelError: Kernel died"
    assert not notebook.cells[-1].execution_count


def test_a_run_of_one_lesson_keeps_the_others(copied):
    before = {name: read(copied, name) for name in ("index.html", "search.html", "02_reports.html", "01_loads.html")}
    finished = run(copied, "02")
    assert finished.returncode == 0 and "1 passed." in finished.stdout
    assert {name: read(copied, name) for name in before} == before
    assert "2 passed, 1 failed." in words_of(before["index.html"])


def test_a_site_of_version_0_1_0_is_brought_up_to_date_and_linked_to_a_new_lesson(copied):
    entries = Course(copied).entries
    notebook = nbformat.read(copied / "runs/01_loads.ipynb", as_version=4)
    shutil.rmtree(copied / "runs")
    write(stamp(notebook, entries[0], "run"), copied / "runs/01_loads.ipynb")
    write(stamp(solved_edition(entries[2]), entries[2], "run"), copied / "runs/projects/1_shop.ipynb")
    for page in ("index.html", "01_loads.html"):
        (copied / "runs" / page).write_text('<meta name="generator" content="etl-workbook">', encoding="utf-8")
    assert run(copied, "02").returncode == 0
    assert 'href="02_reports.html" rel="next"' in read(copied, "01_loads.html")
    assert "2 passed, 1 skipped." in words_of(read(copied, "index.html"))
    assert "Insert or update" in read(copied, "assets/words/01_loads.js")


def test_a_course_needs_no_docs(copied, tmp_path):
    shutil.rmtree(copied / "docs")
    entry = Course(copied).entries[1]
    site = Site(tmp_path / "runs", [entry])
    site.begin()
    site.add(Run(entry, solved_edition(entry)))
    assert "Docs" not in read(tmp_path, "index.html") and "Projects" not in read(tmp_path, "index.html")
    assert "After <a>the upsert lesson</a>, <code>upsert</code> and upserts" in read(tmp_path, "02_reports.html")


@pytest.mark.parametrize("name", ["search.html", "assets/site.css", "01_loads.html"])
def test_a_file_of_the_readers_own_is_not_replaced(copied, name):
    (copied / "runs" / name).write_text("Mine", encoding="utf-8")
    finished = run(copied, "02")
    assert finished.returncode == 1 and "may be your work" in finished.stderr
    assert read(copied, name) == "Mine"


def test_search_from_a_file_finds_the_term_and_then_its_section(whole, phone):
    phone.goto((whole / "runs/projects/1_shop.html").as_uri())
    box, results = phone.get_by_role("searchbox"), phone.locator(".results a")
    box.fill("UPSERT")
    box.press("Enter")
    expect(results.first).to_have_text("Upsert")
    expect(results).to_have_count(3)
    for unfound in ("zeppelin", "<b>(["):
        box.fill(unfound)
        expect(phone.get_by_role("status")).to_contain_text(f"0 results for “{unfound}”")
    box.fill("select books")
    results.click()
    expect(phone.locator("h2:target")).to_have_text("Insert or update")


def test_no_page_is_wider_than_a_phone_or_asks_the_network(whole, phone):
    asked, forbidden = [], []
    phone.on("request", lambda request: asked.append(request.url))
    phone.on("requestfailed", lambda request: request.failure == "csp" and forbidden.append(request.url))
    for page in [*(whole / "runs").rglob("*.html"), whole / "runs/01_loads.html"]:
        phone.goto(page.as_uri())
        assert phone.evaluate("document.documentElement.scrollWidth") == 375, page
    assert {url.partition(":")[0] for url in asked if url not in forbidden} <= {"file", "data"}
    for wide in ("#cell-2 .code", ".printed", ".wide", ".output:has(table)"):
        assert phone.locator(wide).first.evaluate("box => box.scrollWidth > box.clientWidth"), wide
    assert phone.get_by_alt_text("Three rows go in").evaluate("picture => picture.naturalWidth") == 525
    expect(phone.get_by_text("Laid out", exact=True)).to_have_css("display", "grid")
    assert phone.title() == "01 · Loads – Books & <b>more</b>"

    expect(phone.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    phone.get_by_role("button", name="light and dark").click()
    phone.get_by_role("link", name="Next").click()
    expect(phone.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
