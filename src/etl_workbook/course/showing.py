"""What a lesson shows: verdicts, hints and figures, legible in light and dark themes."""

import html
import io
import re
from typing import TYPE_CHECKING

import matplotlib
from cycler import cycler
from IPython.display import display

if TYPE_CHECKING:  # slow to import, and the set-up cell draws nothing
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which people with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#8A8A8A"
COLOURS = {"right": GREEN, "not yet": RED, "not tried": GREY, "error": RED}
COLOURS |= dict.fromkeys(["answered", "hint", "solution"], SKY)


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
