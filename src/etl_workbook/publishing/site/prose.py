"""Make HTML of one page's Markdown."""

from collections import Counter
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.token import Token

from etl_workbook.publishing.site.code import highlighted
from etl_workbook.publishing.site.markup import Place, anchor, with_unknown_tags_as_text

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
RULES = {
    "fence": lambda token: highlighted(token.content, token.info.strip().partition(" ")[0]),
    "code_block": lambda token: highlighted(token.content, "text"),
    "html_block": lambda token: with_unknown_tags_as_text(token.content),
    "html_inline": lambda token: with_unknown_tags_as_text(token.content),
    "table_open": lambda _: '<div class="wide"><table>\n',
    "table_close": lambda _: "</table></div>\n",
}
for name in RULES:
    MARKDOWN.add_render_rule(name, lambda _self, tokens, at, *_: RULES[tokens[at].type](tokens[at]))


class Prose:
    def __init__(self, place: Place, annotate: Callable[[list[Token]], None] | None = None) -> None:
        self._place, self._annotate = place, annotate
        self._headings: Counter[str] = Counter()

    def render(self, markdown: str) -> str:
        tokens = MARKDOWN.parse(markdown)
        for token, following in zip(tokens, tokens[1:], strict=False):
            if token.type == "heading_open":
                name = anchor(plain_text(following))
                token.attrSet("id", f"{name}-{self._headings[name]}" if self._headings[name] else name)
                self._headings[name] += 1
        if self._annotate:
            self._annotate(tokens)
        return self._place.clean(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def plain_text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [] if child.type in ("text", "code_inline"))
