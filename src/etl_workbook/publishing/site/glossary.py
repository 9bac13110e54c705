"""Link a lesson's terms to the glossary, and the glossary to the lessons.

A glossary is docs/glossary.md, with a table: the term, its meaning and, if it likes, the lessons that introduce it.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.token import Token

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.publishing.site.markup import anchor
from etl_workbook.publishing.site.prose import MARKDOWN, plain_text

GLOSSARY = "docs/glossary.md"
LESSON = re.compile(r"\b(?:([A-Za-z]+) )?(\d{1,3})\b")  # such as 08, or incident 3
SHORTEST_MENTION = 6  # shorter words, such as "drop" or "class", are too often meant in their everyday sense


@dataclass
class Term:
    name: str
    meaning: str
    anchor: str
    lessons: list[Entry]
    line: int  # of its row, from 0

    @property
    def spellings(self) -> list[str]:
        """Both halves of "Byte-order mark (BOM)", and the first of "Commit (in git)"."""
        words, _, remark = self.name.removesuffix(")").partition(" (")
        return [words, remark] if remark.isupper() else [words]


class Glossary:
    def __init__(self, course: Course, markdown: str) -> None:
        self.course = course
        self.terms: list[Term] = []
        self._numbered = {entry.listing.place: entry for entry in course.entries}
        seen: Counter[str] = Counter()
        for row, cells in _rows(MARKDOWN.parse(markdown)):
            name, meaning, *rest = map(plain_text, cells)
            lessons = [entry for found in LESSON.finditer(rest[0] if rest else "") if (entry := self._lesson(found))]
            seen[stem := f"term-{anchor(name)}"] += 1
            place = stem + f"-{seen[stem]}" * (seen[stem] > 1)
            self.terms.append(Term(name, meaning, place, lessons, row.map[0] if row.map else -1))

    def link_to_lessons(self, tokens: list[Token]) -> None:
        """For the glossary's own page."""
        for term, (row, cells) in zip(self.terms, _rows(tokens), strict=True):
            row.attrs |= {"id": term.anchor, "class": "definition"}
            if term.lessons:
                cells[2].children = [_html(self._with_links(plain_text(cells[2]), term))]

    def _with_links(self, text: str, term: Term) -> str:
        def link(found: re.Match[str]) -> str:
            if entry := self._lesson(found):
                words = found[0] if found[1] else f"lesson&nbsp;{found[2]}"
                return f'<a href="/solutions/{entry.notebook}#{term.anchor}">{words}</a>'
            return found[0]

        return LESSON.sub(link, html.escape(text, quote=False))

    def _lesson(self, found: re.Match[str]) -> Entry | None:
        number = int(found[2])
        return self._numbered.get(((found[1] or "").lower(), number)) or self._numbered.get(("lesson", number))


class TermLinks:
    """On one lesson's page, links each term where it is in bold, or else at its first mention."""

    def __init__(self, glossary: Glossary, entry: Entry, prose: str) -> None:
        entries = glossary.course.entries
        earlier = set(entries[: entries.index(entry)])
        spelt = [(term, spelling) for term in glossary.terms for spelling in term.spellings]
        meanings = Counter(spelling.lower() for _, spelling in spelt)
        self._in_bold: dict[str, Term] = {}
        self._mentioned: dict[str, Term] = {}
        self._linked: set[str] = set()
        patterns, prose = [], prose.lower()
        for term, spelling in spelt:
            has_one_meaning = meanings[spelling.lower()] == 1
            if has_one_meaning or entry in term.lessons:
                self._in_bold.setdefault(spelling.lower(), term)
            is_distinct = spelling.isupper() or (len(spelling) >= SHORTEST_MENTION and "(" not in term.name)
            is_known = has_one_meaning and is_distinct and bool(earlier.intersection(term.lessons))
            is_never_bold = f"**{spelling.lower()}" not in prose
            if is_never_bold if entry in term.lessons else is_known:
                self._mentioned[spelling.lower()] = term
                patterns.append(re.escape(spelling) if spelling.isupper() else f"(?i:{re.escape(spelling)})")
        longest_first = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
        self._mention = re.compile(rf"(?<![\w&-])({longest_first})(?:e?s)?(?![\w-])")

    def __call__(self, tokens: list[Token]) -> None:
        for opening, token in zip(tokens, tokens[1:], strict=False):
            if opening.type == "paragraph_open":
                token.children = list(self._annotated(token.children or []))

    def _annotated(self, children: list[Token]) -> Iterator[Token]:
        is_in_link = False
        for place, child in enumerate(children):
            if child.tag == "a" or (child.type == "html_inline" and re.match(r"</?a\b", child.content)):
                is_in_link = not is_in_link
            if is_in_link:
                yield child
            elif term := self._defined(children[max(place - 1, 0) : place + 2]):
                yield _html(self._link(term, MARKDOWN.renderer.render([child], MARKDOWN.options, {})))
            elif child.type == "text":
                yield _html(self._mention.sub(self._link_if_first, html.escape(child.content, quote=False)))
            else:
                yield child

    def _defined(self, three: list[Token]) -> Term | None:
        if len(three) < 3 or (three[0].type, three[2].type) != ("strong_open", "strong_close"):
            return None
        words = three[1].content.lower()
        singulars = [words, words.removesuffix("s"), words.removesuffix("es")]
        return next((self._in_bold[singular] for singular in singulars if singular in self._in_bold), None)

    def _link_if_first(self, found: re.Match[str]) -> str:
        term = self._mentioned.get(found[1].lower())
        return self._link(term, found[0]) if term and term.anchor not in self._linked else found[0]

    def _link(self, term: Term, words: str) -> str:
        target = "" if term.anchor in self._linked else f' id="{term.anchor}"'
        self._linked.add(term.anchor)
        href = f"/{GLOSSARY}#{term.anchor}"
        return f'<a class="term"{target} href="{href}" title="{html.escape(term.meaning)}">{words}</a>'


def _rows(tokens: list[Token]) -> list[tuple[Token, list[Token]]]:
    """Each row of a table's body that has a term and a meaning, with the contents of its cells."""
    rows: list[tuple[Token, list[Token]]] = []
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.type == "tr_open":
            rows.append((token, []))
        elif token.type == "td_open":
            rows[-1][1].append(following)
    return [(row, cells) for row, cells in rows if len(cells) > 1 and cells[0].content]


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)
