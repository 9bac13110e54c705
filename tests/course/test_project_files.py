import re
import subprocess
import sys

import pytest

from etl_workbook import paths
from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition


@pytest.mark.parametrize(
    ("schema", "file"), [("compose-spec", "docker-compose.yml"), ("github-workflows", ".github/workflows/tests.yml")]
)
def test_files_for_other_tools_match_their_schemas(schema, file):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", paths.CONTENT / file]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout


def links(text):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def headings(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_in_the_docs_and_both_editions_leads_somewhere():
    pages = [paths.CONTENT / "README.md", *paths.CONTENT.glob("docs/*.md")]
    texts = {page: page.read_text(encoding="utf-8") for page in pages}
    for entry in catalog.current().entries:
        prose = "\n".join(cell.source for cell in learner_edition(entry).cells if cell.cell_type == "markdown")
        texts |= {paths.CONTENT / edition / entry.notebook: prose for edition in ("notebooks", "solutions")}
    broken = []
    for page, text in texts.items():
        for link in links(text):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in headings(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
