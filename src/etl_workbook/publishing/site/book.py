"""Put the site together: a page for each lesson and doc, the contents and the search."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import Entry
from etl_workbook.course.source import read_text
from etl_workbook.publishing.execution import Run
from etl_workbook.publishing.site.folder import MARKS, Folder
from etl_workbook.publishing.site.glossary import GLOSSARY, Glossary
from etl_workbook.publishing.site.markup import Place, page_of
from etl_workbook.publishing.site.pages import Body, doc_body, failed_cell, lesson_body, prose_of, title_of
from etl_workbook.templates import fill

TEMPLATES = paths.PACKAGE / "templates" / "site"
ASSETS = ["site.css", "site.js", "search.js"]


@dataclass
class Chapter:
    entry: Entry
    title: str
    run: Run | None = None  # until it has run

    @property
    def page(self) -> str:
        return f"{self.entry.name}.html"

    @property
    def failure_link(self) -> str:
        return f"{self.page}#cell-{failed_cell(self.run)}" if self.run else self.page


class Site:
    def __init__(self, folder: Path, entries: list[Entry]) -> None:
        """The site holds these lessons, and those of the course that earlier runs left in the folder."""
        self.folder, self.course = Folder(folder), entries[0].course
        self.chapters: dict[Entry, Chapter] = {}
        for entry in self.course.entries:
            if entry in entries:
                self.chapters[entry] = Chapter(entry, entry.title.replace("`", ""))
            elif run := self.folder.earlier_run(entry):
                self.chapters[entry] = Chapter(entry, title_of(prose_of(run.notebook), entry.name), run)
        self._docs = {f"docs/{doc.name}": read_text(doc) for doc in sorted(self.course.root.glob("docs/*.md"))}
        self._glossary = Glossary(self.course, self._docs.get(GLOSSARY, ""))
        self.docs = {page_of(name): title_of(text, Path(name).stem) for name, text in self._docs.items()}
        self.titles = {chapter.page: chapter.title for chapter in self.chapters.values()} | self.docs
        own = ["index.html", "search.html", *(f"assets/{name}" for name in ASSETS)]
        self.folder.require_ours(entries, [*own, *self.titles, *map(self.index_of, self.titles)])
        # All that a lesson's page takes from the rest of the site. While that is the same, the page can stay.
        shared = [self.titles, self.course.manifest, self._docs.get(GLOSSARY)]
        shared += [read_text(TEMPLATES / name) for name in ("base.html", "page.html")]
        self.edition = hashlib.sha256(ascii(shared).encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)

    def begin(self) -> None:
        """Write all that does not wait for a lesson to run."""
        for name in ASSETS:
            self.folder.write(f"assets/{name}", f"{MARKS[1].decode()}\n{read_text(TEMPLATES / name)}")
        for name, text in self._docs.items():
            self._write_page(page_of(name), doc_body(text, self._place(name), self._glossary))
        for chapter in self.chapters.values():
            if chapter.run and not self.folder.holds(chapter.page, self.edition.encode()):
                self._write_lesson(chapter.run)
        self._write("search.html", "search.html", title="Search")

    def add(self, run: Run) -> None:
        self.folder.save(run)
        self.chapters[run.entry].run = run
        self._write_lesson(run)
        counts = Counter(chapter.run.status for chapter in self.chapters.values() if chapter.run)
        self._write("index.html", "index.html", title="Contents", counts=counts, solved=run.entry.has_solutions)

    def address_of_failure(self, run: Run) -> str:
        return f"{self.folder.path.resolve().as_uri().rstrip('/')}/{self.chapters[run.entry].failure_link}"

    @property
    def parts(self) -> list[tuple[str, list[Chapter]]]:
        parts = [
            (part.title, [chapter for chapter in self.chapters.values() if chapter.entry.part is part])
            for part in self.course.manifest.parts
        ]
        return [(title, chapters) for title, chapters in parts if chapters]

    @staticmethod
    def index_of(page: str) -> str:
        """A page's words, as a script, because a page that is opened from a file may load no other kind of data."""
        return f"assets/words/{page.removesuffix('.html')}.js"

    def _place(self, source: str) -> Place:
        return Place(self.course.root, source, self.titles)

    def _write_lesson(self, run: Run) -> None:
        chapter, in_order = self.chapters[run.entry], [None, *self.chapters.values(), None]
        place = list(self.chapters).index(run.entry) + 1
        body = lesson_body(run, self._place(f"solutions/{run.entry.notebook}"), self._glossary)
        self._write_page(chapter.page, body, chapter=chapter, previous=in_order[place - 1], next=in_order[place + 1])

    def _write_page(self, page: str, body: Body, **values: object) -> None:
        sections = [[section.anchor, section.title, section.text] for section in body.sections]
        words = json.dumps({"page": page, "title": self.titles[page], "sections": sections}, ensure_ascii=False)
        self.folder.write(self.index_of(page), f"{MARKS[1].decode()}\npages.push({words});\n")
        self._write(page, "page.html", title=self.titles[page], body=body, **values)

    def _write(self, page: str, template: str, **values: object) -> None:
        self.folder.write(page, fill(f"site/{template}", site=self, page=page, top="../" * page.count("/"), **values))
