"""Make HTML that came from a lesson, a doc or an output safe to show: it runs no script and fetches nothing."""

import base64
import html
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import nh3

# A style can name an address, but the policy at the top of each page forbids the browser to fetch it.
ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    "*": {"id", "class", "title", "style", "lang"},
    "details": {"open"},
}
PICTURES = {".svg": "svg+xml", ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
HAS_HOST = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
WEB_OR_MAIL = re.compile(r"https?://|mailto:", re.IGNORECASE)
UNKNOWN_TAG = re.compile(rf"<(?!!--|/?(?:{'|'.join(sorted(nh3.ALLOWED_TAGS))})[\s/>])", re.IGNORECASE)
TAG = re.compile(r'<(?:[^>"]|"[^"]*")*>')


@dataclass(frozen=True)
class Place:
    """Where a page stands, which decides what its links mean."""

    root: Path  # of the course
    source: str  # its file in the course, such as solutions/07_joins.ipynb
    pages: Collection[str]  # all that the site has

    @property
    def page(self) -> str:
        return page_of(self.source)

    def clean(self, fragment: str) -> str:
        return nh3.clean(
            fragment,
            attributes=ATTRIBUTES,
            attribute_filter=self._attribute,
            url_schemes={"http", "https", "mailto", "data"},
            link_rel=None,
        )

    def _attribute(self, _tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return self._link(value)
        if name == "src":
            return self._picture(value)
        return anchor(value) if name == "id" else value

    def _link(self, href: str) -> str | None:
        """A link to a notebook or a doc leads to its page. One to any other file becomes plain words."""
        if HAS_HOST.match(href):
            return href if WEB_OR_MAIL.match(href) else None
        path, mark, fragment = href.partition("#")
        page = page_of(self._in_course(path)) if path else self.page
        if page not in self.pages:
            return None
        way = quote(posixpath.relpath(f"/{page}", posixpath.dirname(f"/{self.page}"))) if path else ""
        return way + mark + anchor(unquote(fragment))

    def _picture(self, src: str) -> str | None:
        """A picture in the course goes into the page. For any other, the browser shows the alt text."""
        if HAS_HOST.match(src):
            return src if src.startswith("data:image/") else None
        name = self._in_course(src)
        path, kind = self.root / name, PICTURES.get(posixpath.splitext(name)[1].lower())
        if name.startswith("../") or not kind or not path.is_file():
            return None
        return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    def _in_course(self, path: str) -> str:
        """As on GitHub, a path that starts with a slash starts at the course's folder."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.source), unquote(path))).lstrip("/")


def page_of(source: str) -> str:
    """Lessons stand at the top of the site, and one folder down in the course."""
    return re.sub(r"^(?:notebooks|solutions)/(.+)\.ipynb$|^(docs/.+)\.md$", r"\1\2.html", source)


def anchor(words: str) -> str:
    """As GitHub spells the link to a heading."""
    return re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")


def with_unknown_tags_as_text(fragment: str) -> str:
    """So that an author's <NA> or <script> is shown, and not dropped."""
    return UNKNOWN_TAG.sub("&lt;", fragment)


def words_of(cleaned: str) -> str:
    return " ".join(html.unescape(TAG.sub("", cleaned)).split())
