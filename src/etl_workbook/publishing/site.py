"""Save the notebooks of a run, with HTML copies, the docs and an index that read offline."""

import posixpath
import re
from pathlib import Path

from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pygments.formatters import HtmlFormatter

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import read_if_ours, stamp, write
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.execution import Run
from etl_workbook.templates import TEMPLATES

OUR_PAGE = b'<meta name="generator" content="etl-workbook">'
RELATIVE_LINK = re.compile(r'<a href="(?!https?:|#)([^"#]+)(#[^"]*)?">(.*?)</a>', re.DOTALL)
HEADING = re.compile(r"<(h\d)>(.+?)(?=</\1>)")
# papermill's added cell is worth showing only when the reader chose a parameter.
ONLY_STRICT = re.compile(r"# Parameters\nstrict = \w+\s*")


class Site:
    def __init__(self, folder: Path, entries: list[Entry]) -> None:
        self.folder, self.entries = folder, entries
        self.course = entries[0].course
        self.runs: list[Run] = []
        self._docs = {
            f"docs/{doc.stem}.html": doc.read_text(encoding="utf-8")
            for doc in sorted(self.course.root.glob("docs/*.md"))
        }
        self._pages = {"index.html", *self._docs, *(f"{entry.name}.html" for entry in entries)}
        self._exporter = HTMLExporter(template_name="basic", exclude_anchor_links=True)
        for entry in entries:
            if (folder / entry.notebook).exists() and not read_if_ours(folder / entry.notebook, "run"):
                self._refuse(folder / entry.notebook)
        for page in self._pages:
            if (folder / page).exists() and OUR_PAGE not in (folder / page).read_bytes():
                self._refuse(folder / page)
        folder.mkdir(parents=True, exist_ok=True)

    def add_docs(self) -> None:
        for page, text in self._docs.items():
            # nbconvert embeds no picture whose path climbs out of its folder.
            cell = new_markdown_cell(re.sub(r"(!\[.*?\]\()\.\./", r"\1", text))
            self._write_page(page, _title(text), [cell])

    def add(self, run: Run) -> None:
        self.runs.append(run)
        write(stamp(run.notebook, run.entry, "run"), self.folder / run.entry.notebook)
        place = self.entries.index(run.entry)
        self._write_page(
            f"{run.entry.name}.html",
            run.entry.title,
            [cell for cell in run.notebook.cells if not ONLY_STRICT.fullmatch(cell.source)],
            run=run,
            previous=self.entries[place - 1] if place else None,
            next=self.entries[place + 1] if place + 1 < len(self.entries) else None,
        )
        docs = {page: _title(text) for page, text in self._docs.items()}
        self._write("index.html", "index.html", title=self.course.manifest.title, runs=self.runs, docs=docs)

    def _write_page(self, page: str, title: str, cells: list[NotebookNode], **values: object) -> None:
        # Only the docs have picture files. Embedding also closes each <details> early, which would show the answers.
        self._exporter.embed_images = page in self._docs
        body, _ = self._exporter.from_notebook_node(
            new_notebook(cells=cells), {"metadata": {"path": str(self.course.root)}}
        )
        body = HEADING.sub(_with_anchor, body)
        self._write(
            page,
            "lesson.html",
            title=title,
            body=Markup(RELATIVE_LINK.sub(lambda link: self._relink(link, page), body)),
            top="../" * page.count("/"),
            code_colours=Markup(HtmlFormatter().get_style_defs(".highlight")),
            **values,
        )

    def _relink(self, link: re.Match[str], page: str) -> str:
        """A link to a notebook of this run, or to a doc, leads to its page. One to any other file becomes text."""
        href = re.sub(r"\.(ipynb|md)$", ".html", link[1])
        # Lessons stand at the top of the site, and one folder down in the workbook.
        href = href.removeprefix("../") if href.lstrip("./").startswith("docs/") else href
        if posixpath.normpath(posixpath.join(posixpath.dirname(page), href)) in self._pages:
            return f'<a href="{href}{link[2] or ""}">{link[3]}</a>'
        return link[3]

    def _write(self, page: str, template: str, **values: object) -> None:
        (self.folder / page).parent.mkdir(exist_ok=True)
        (self.folder / page).write_text(TEMPLATES.get_template(template).render(values), encoding="utf-8")

    @staticmethod
    def _refuse(path: Path) -> None:
        raise WorkbookError(
            f"{path} is not as an earlier run left it, so it may be your work. Move it, or choose another --out."
        )


def _with_anchor(heading: re.Match[str]) -> str:
    """Links name a heading as GitHub spells it."""
    anchor = re.sub(r"[^\w -]", "", Markup(heading[2]).striptags().lower()).replace(" ", "-")
    return f'<{heading[1]} id="{anchor}">{heading[2]}'


def _title(markdown: str) -> str:
    return markdown.partition("\n")[0].removeprefix("# ")
