"""Sky charts to print. They are held overhead, so with north at the top, east is on the left."""

import math
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.projections.polar import PolarAxes

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.passes import COMPASS, Pass, Place
from etl_workbook.iss.plots import BLUE, ORANGE
from etl_workbook.iss.timetable import when_seen

PASSES_A_PAGE = 6
MOST_PASSES_IN_AN_IMAGE = 30
# Solid against dotted still reads on a black-and-white printer.
SEEN: dict[str, Any] = {"color": BLUE, "linewidth": 2.5, "solid_capstyle": "butt", "label": "Can be seen"}
UNSEEN: dict[str, Any] = {"color": "0.35", "linewidth": 1.3, "linestyle": ":", "label": "Cannot be seen"}
PEAK: dict[str, Any] = {"color": ORANGE, "marker": "D", "markersize": 6, "linestyle": "none", "label": "Peak"}


def draw_pass(ax: PolarAxes, one: Pass) -> None:
    """Draw a pass on polar axes: the rim is the horizon, and the centre is straight up."""
    ax.set_theta_zero_location("N")
    ax.set_thetagrids(range(0, 360, 45), COMPASS[::2])
    # The heights are written on the side of the sky that the station does not cross.
    ax.set_rgrids([30, 60], ["60°", "30°"], angle=one.peak["azimuth"] + 180, fontsize=8, color="0.35")
    ax.set_rlim(0, 90)
    ax.tick_params(axis="x", pad=0)
    ax.grid(color="0.85")
    ax.plot(*_on_chart(one.path), **UNSEEN)
    ax.plot(*_on_chart(one.path[["azimuth", "elevation"]].where(one.path["visible"])), **SEEN)
    ax.plot(*_on_chart(one.peak), **PEAK)

    just_before_set = one.path.iloc[max(len(one.path) - 5, 0)]
    colour = BLUE if just_before_set["visible"] else "0.35"
    arrow = {"arrowstyle": "-|>", "mutation_scale": 20, "color": colour, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", _on_chart(one.set), _on_chart(just_before_set), arrowprops=arrow, annotation_clip=False)
    # A short pass leaves no room for two labels on the same side, so one goes above its point and one below.
    rise_is_higher = _page_height(one.rise) > _page_height(one.set)
    for word, at, above in [("rises", one.rise, rise_is_higher), ("sets", one.set, not rise_is_higher)]:
        ax.annotate(
            f"{word} {at['time']:%H:%M}",
            _on_chart(at),
            (0, 7 if above else -7),
            textcoords="offset points",
            ha="right" if at["azimuth"] > 180 else "left",
            va="bottom" if above else "top",
            fontsize=9,
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1},
            annotation_clip=False,
        )
    title = f"{one.peak['time']:%a %d %b %Y}: {one.peak['elevation']:.0f}° high at {one.peak['time']:%H:%M %Z}"
    ax.set_title(f"{title}\nCan be seen{' ' if one.visible_seconds else '? '}{when_seen(one)}", fontsize=10)


def sky_chart(passes: list[Pass], place: Place, origin: str | None = None) -> Figure:
    """A chart for each pass, two abreast. Six fill a sheet of A4 or Letter paper."""
    if not 0 < len(passes) <= MOST_PASSES_IN_AN_IMAGE:
        raise WorkbookError(
            f"One image holds 1 to {MOST_PASSES_IN_AN_IMAGE} passes, not {len(passes)}. "
            "Choose other days, or save the chart as a .pdf, which has pages."
        )
    columns, rows = min(len(passes), 2), math.ceil(len(passes) / 2)
    figure = Figure(figsize=(8.2, 6.5 if columns == 1 else 1.1 + 3.3 * rows), layout="constrained")
    for number, each in enumerate(passes, start=1):
        draw_pass(cast(PolarAxes, figure.add_subplot(rows, columns, number, projection="polar")), each)
    figure.suptitle(f"The ISS from {place}", fontsize=14)
    advice = "Hold the chart overhead with N to the north. The rim is the horizon; the centre is straight up."
    legend = figure.legend(
        handles=[Line2D([], [], **style) for style in (SEEN, UNSEEN, PEAK)],
        title=f"{advice}\nElements from {origin}." if origin else advice,
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    legend.get_title().set_parse_math(False)  # a $ in a file's name is no formula
    return figure


def save_sky_chart(passes: list[Pass], place: Place, path: Path, origin: str | None = None) -> None:
    """Save as PNG or SVG, or as PDF with six passes a page."""
    if path.suffix.lower() != ".pdf":
        sky_chart(passes, place, origin).savefig(path, dpi=150)
        return
    with PdfPages(path) as pdf:
        for start in range(0, len(passes), PASSES_A_PAGE):
            pdf.savefig(sky_chart(passes[start : start + PASSES_A_PAGE], place, origin))


def _on_chart(at: pd.DataFrame | pd.Series) -> tuple[Any, Any]:
    return np.radians(at["azimuth"]), 90 - at["elevation"]


def _page_height(at: pd.Series) -> float:
    angle, radius = _on_chart(at)
    return radius * np.cos(angle)
