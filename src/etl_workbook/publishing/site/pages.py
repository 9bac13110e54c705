"""The body of a lesson's page or a doc's, and its sections, for the list beside it and for the search."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from etl_workbook.publishing.execution import Run, first_failure
from etl_workbook.publishing.site import code
from etl_workbook.publishing.site.glossary import GLOSSARY, Glossary, TermLinks
from etl_workbook.publishing.site.markup import Place, words_of
from etl_workbook.publishing.site.prose import Prose

# The added cell is worth showing only when the reader chose a parameter.
ONLY_STRICT = re.compile(r"# Parameters\nstrict = \w+\s*")
HEADING = re.compile(r'<h([1-3]) id="([^"]*)">(.*?)</h\1>', re.DOTALL)
FOLD = re.compile(r"<details.*?</details>", re.DOTALL)
CODE = re.compile(r"<pre.*?</pre>", re.DOTALL)


@dataclass
class Section:
    level: int  # 0 for what stands above the first heading, or for a term of the glossary
    anchor: str
    title: str
    text: str


@dataclass
class Body:
    html: str
    sections: list[Section]


def doc_body(markdown: str, place: Place, glossary: Glossary) -> Body:
    is_glossary = place.source == GLOSSARY
    page = Prose(place, glossary.link_to_lessons if is_glossary else None).render(markdown)
    if is_glossary and glossary.terms:
        return Body(page, [Section(0, term.anchor, term.name, term.meaning) for term in glossary.terms])
    return Body(page, _sections(page))


def lesson_body(run: Run, place: Place, glossary: Glossary) -> Body:
    prose = Prose(place, TermLinks(glossary, run.entry, prose_of(run.notebook)))
    failed = failed_cell(run)
    shown, searched, number = [], [], 0
    for cell in run.notebook.cells:
        number += cell.cell_type == "code"
        if cell.cell_type == "markdown":
            searched.append(prose.render(cell.source))
            shown.append(searched[-1])
        elif cell.cell_type == "code" and (number == failed or not ONLY_STRICT.fullmatch(cell.source)):
            searched.append(code.source_of(cell))
            outputs = "".join(f'<div class="output">{one}</div>' for one in code.outputs_of(cell, place, prose.render))
            kind, note = "cell", ""
            if number == failed:
                kind, note = "cell stopped", f'<p class="label">The run failed here, at cell [{number}].</p>'
            shown.append(f'<div class="{kind}" id="cell-{number}">{note}{searched[-1]}{outputs}</div>')
    return Body("\n".join(shown), _sections("\n".join(searched)))


def failed_cell(run: Run) -> int | None:
    failure = first_failure(run.notebook) if run.status == "failed" else None
    return failure.number if failure else None


def title_of(markdown: str, otherwise: str) -> str:
    return next(iter(re.findall(r"^# (.+)", markdown, re.MULTILINE)), otherwise).replace("`", "")


def prose_of(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def _sections(page: str) -> list[Section]:
    """Without folded answers, which a search would give away."""
    above, *pieces = HEADING.split(FOLD.sub("", page))
    sections = [Section(0, "", "", words_of(above))] if above.strip() else []
    for start in range(0, len(pieces), 4):
        level, anchor, title, text = pieces[start : start + 4]
        prose_first = " ".join([CODE.sub("", text), *CODE.findall(text)])  # which makes the better excerpt
        sections.append(Section(int(level), anchor, words_of(title), words_of(prose_first)))
    return sections
