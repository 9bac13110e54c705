"""What a lesson shows: verdicts, hints and figures, legible in light and dark themes."""

import contextlib
import html
import io
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import matplotlib
from cycler import cycler
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

if TYPE_CHECKING:  # slow to import, and the set-up cell draws nothing
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which people with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#8A8A8A"
COLOURS = {"right": GREEN, "not yet": RED, "not tried": GREY, "error": RED}
COLOURS |= dict.fromkeys(["answered", "hint", "solution"], SKY)
NOT_MATHS = "tex2jax_ignore mathjax_ignore"  # or Jupyter would typeset what stands between two dollar signs
LONGEST_VALUE = 200  # characters that a table shows of one value


def use_figure_style() -> None:
    matplotlib.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY]),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "axes.titleweight": "bold",
            "axes.axisbelow": True,
            "figure.figsize": (8, 4),
            "figure.constrained_layout.use": True,
            "grid.color": "#E3E3E3",
            "legend.frameon": False,
        }
    )


def show_figure(figure: "Figure", alt: str) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110, facecolor="white", bbox_inches="tight", metadata={"Software": None})
    display({"image/png": picture.getvalue(), "text/plain": alt}, metadata={"image/png": {"alt": alt}}, raw=True)


def show_note(kind: str, heading: str, text: str = "", details: str = "", footer: str = "") -> None:
    """A box with a coloured edge. Its words say everything that the colour does."""
    colour = COLOURS[kind]
    box = f"border-left: 4px solid {colour}; background-color: {colour}1A; padding: 8px 12px"
    block = "white-space: pre-wrap; margin: 8px 0; background-color: transparent"
    page = f'<div style="{box}; text-align: left"><strong>{inline(heading)}</strong> {inline(text)}'
    page += f'<pre style="{block}">{html.escape(details)}</pre>' if details else ""
    page += f"<div>{inline(footer)}</div>" if footer else ""
    plain = "\n".join(filter(None, [f"{heading} {text}".strip(), details, footer]))
    display({"text/html": page + "</div>", "text/plain": plain}, raw=True)


def inline(text: str) -> str:
    return re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(text))


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def show_table(
    names: Sequence[str], rows: Sequence[Sequence[str | None]], footer: str, on_the_right: Collection[int]
) -> None:
    texts = [list(names), *([_shortened(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    pads = [str.rjust if place in on_the_right else str.ljust for place in range(len(names))]
    plain = ["  ".join(pad(text, width) for pad, text, width in zip(pads, row, widths, strict=True)) for row in texts]

    def line(tag: str, row: Sequence[str | None]) -> str:
        cells = ""
        for place, value in enumerate(row):
            text = '<em style="opacity: 0.7">NULL</em>' if value is None else html.escape(_shortened(value))
            side = "right" if place in on_the_right else "left"
            cells += f'<{tag} style="text-align: {side}; white-space: pre; max-width: none">{text}</{tag}>'
        return f"<tr>{cells}</tr>"

    body = "".join(line("td", row) for row in rows)
    table = f'<table style="margin: 0 0 4px"><thead>{line("th", names)}</thead><tbody>{body}</tbody></table>'
    page = f'<div class="{NOT_MATHS}"><div style="overflow-x: auto">{table}</div><small>{footer}</small></div>'
    display({"text/html": page, "text/plain": "\n".join([*map(str.rstrip, plain), f"({footer})"])}, raw=True)


def _shortened(value: str | None) -> str:
    return "NULL" if value is None else value[:LONGEST_VALUE] + "…" * (len(value) > LONGEST_VALUE)


@contextlib.contextmanager
def hidden(shell: InteractiveShell) -> Iterator[None]:
    """Show nothing. The streams stay the same objects, because a log handler that is made meanwhile keeps one."""
    silenced = [(sys.stdout, "write"), (sys.stderr, "write"), (shell.display_pub, "publish")]
    before = [vars(owner).get(method) for owner, method in silenced]
    for owner, method in silenced:
        vars(owner)[method] = lambda *_, **__: 0
    try:
        yield
    finally:
        for (owner, method), own in zip(silenced, before, strict=True):
            del vars(owner)[method]
            vars(owner).update({method: own} if own else {})
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
