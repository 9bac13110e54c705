"""Save the notebooks of a run, with HTML copies and an index that read offline."""

import re
from pathlib import Path

import jinja2
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import read_if_ours, stamp, write
from etl_workbook.course.execution import Run
from etl_workbook.errors import WorkbookError

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("etl_workbook.course"), autoescape=True)
OUR_PAGE = b'<meta name="generator" content="etl-workbook">'
RELATIVE_LINK = re.compile(r'<a href="(?!https?:|#)([^"#]+)(#[^"]*)?">(.*?)</a>', re.DOTALL)


class Site:
    def __init__(self, folder: Path, entries: list[Entry]) -> None:
        self.folder, self.entries = folder, entries
        self.runs: list[Run] = []
        self._exporter = HTMLExporter(template_name="basic", exclude_anchor_links=True)
        for entry in entries:
            if (folder / entry.notebook).exists() and not read_if_ours(folder / entry.notebook, "run"):
                self._refuse(folder / entry.notebook)
        for page in (folder / "index.html", *(folder / f"{entry.name}.html" for entry in entries)):
            if page.exists() and OUR_PAGE not in page.read_bytes():
                self._refuse(page)
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, run: Run) -> None:
        self.runs.append(run)
        write(stamp(run.notebook, run.entry, "run"), self.folder / run.entry.notebook)
        page = self.folder / f"{run.entry.name}.html"
        body, _ = self._exporter.from_notebook_node(run.notebook)
        place = self.entries.index(run.entry)
        self._write(
            page,
            "lesson.html",
            title=run.entry.title,
            run=run,
            body=Markup(RELATIVE_LINK.sub(lambda link: self._relink(link, page), body)),
            top="../" if run.entry.is_incident else "",
            previous=self.entries[place - 1] if place else None,
            next=self.entries[place + 1] if place + 1 < len(self.entries) else None,
            code_colours=Markup(HtmlFormatter().get_style_defs(".highlight")),
        )
        self._write(self.folder / "index.html", "index.html", title="ETL Workbook", runs=self.runs)

    def _relink(self, link: re.Match[str], page: Path) -> str:
        """A link to another notebook of this run leads to its page. One to a file that is not here becomes text."""
        target = (page.parent / link[1]).resolve()
        if any(target == (self.folder / entry.notebook).resolve() for entry in self.entries):
            return f'<a href="{link[1].removesuffix(".ipynb")}.html{link[2] or ""}">{link[3]}</a>'
        return link[3]

    @staticmethod
    def _write(page: Path, template: str, **values: object) -> None:
        page.write_text(TEMPLATES.get_template(template).render(values), encoding="utf-8")

    @staticmethod
    def _refuse(path: Path) -> None:
        raise WorkbookError(
            f"{path} is not as an earlier run left it, so it may be your work. Move it, or choose another --out."
        )
