"""Show a code cell: its source in colour, and what it printed or drew."""

import base64
import functools
import html
import itertools
import re
from collections.abc import Callable, Iterator

import pygments
from nbformat import NotebookNode
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from etl_workbook.publishing.site.markup import Place, words_of

FORMATTER = HtmlFormatter(nowrap=True)
CELL_MAGIC = re.compile(r"%%(\w+)(.*)\n")
LANGUAGES = {"sql": "postgresql", "yml": "yaml", "time": "python", "timeit": "python", "capture": "python"}
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
WIDGET = "application/vnd.jupyter.widget-view+json"


def highlighted(code: str, language: str, first_line: str = "") -> str:
    coloured = pygments.highlight(code, _lexer(language.lower()), FORMATTER)
    magic = f'<span class="magic">{html.escape(first_line)}</span>' if first_line else ""
    return f'<pre class="code"><code>{magic}{coloured}</code></pre>\n'


def source_of(cell: NotebookNode) -> str:
    if magic := CELL_MAGIC.match(cell.source):
        language = magic[2].strip().rpartition(".")[2] if magic[1] == "writefile" else magic[1]
        return highlighted(cell.source[magic.end() :], language, magic[0])
    return highlighted(cell.source, "python")


@functools.cache
def _lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(LANGUAGES.get(language, language) or "text", stripnl=False)
    except ClassNotFound:
        return _lexer("text")


def outputs_of(cell: NotebookNode, place: Place, render: Callable[[str], str]) -> Iterator[str]:
    """`render` makes HTML of an output that is Markdown."""
    for kind, outputs in itertools.groupby(cell.outputs, lambda output: output.output_type):
        if kind == "stream":  # printed text arrives in pieces
            yield _printed("".join(output.text for output in outputs))
        elif kind == "error":
            for output in outputs:
                yield _printed("\n".join(output.traceback) or f"{output.ename}: {output.evalue}", "traceback")
        else:
            yield from (_displayed(output, place, render) for output in outputs)


def _displayed(output: NotebookNode, place: Place, render: Callable[[str], str]) -> str:
    data, plain = output.data, output.data.get("text/plain", "")
    if WIDGET in data:
        return '<p class="aside">A control, such as a slider, stands here. It works in JupyterLab.</p>'
    cleaned = place.clean(data.get("text/html", ""))
    if words_of(cleaned) or 'src="' in cleaned:  # nothing is left of one that a script draws
        return cleaned
    if "text/markdown" in data:
        return render(data["text/markdown"])
    for kind in ("image/svg+xml", "image/png", "image/jpeg", "image/gif"):
        if kind in data:
            picture = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind].strip()
            alt = output.metadata.get(kind, {}).get("alt") or plain
            return f'<img src="data:{kind};base64,{html.escape(picture)}" alt="{html.escape(str(alt))}">'
    return _printed(plain)


def _printed(text: str, kind: str = "printed") -> str:
    """As a terminal would leave it, where a progress bar writes over its own line."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in TERMINAL_CODE.sub("", text).rstrip().split("\n")]
    shown = "\n".join(lines)
    return f'<pre class="{kind}"><samp>{html.escape(shown)}</samp></pre>' if shown else ""
