"""Pictures of a position log.

Figures are made without pyplot. Call `savefig` on one, or name it in a notebook that has run `%matplotlib inline`.
"""

import json

import numpy as np
import pandas as pd
from matplotlib import colormaps, dates
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.track import gaps, unix_seconds
from etl_workbook.paths import DATA

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
BLUE, ORANGE = "#0072B2", "#D55E00"
SEA, LAND, COAST = "#F4F9FC", "#E3E0D6", "#5F5D57"
DENSITY = ListedColormap(colormaps["Blues"](np.linspace(0.25, 1, 256)))

# A straight line across a longer step would stray far from the curve that the station flew.
LONGEST_LINE_SECONDS = 8 * 60
# With more days and more positions than these, lines would only fill the map.
MOST_DAYS_AS_LINE, MOST_POSITIONS_AS_LINE = 4, 5000
MOST_POSITIONS_AS_DOTS = 200

Values = NDArray[np.float64]


def draw_world(ax: Axes) -> None:
    """Draw the continents, with longitude as x and latitude as y."""
    rings = json.loads((DATA / "land.json").read_text(encoding="utf-8"))
    ax.add_collection(PolyCollection(rings, facecolor=LAND, edgecolor="none", zorder=-1))
    # The coasts go above any image, so that they show through a density.
    ax.add_collection(PolyCollection(rings, facecolor="none", edgecolor=COAST, linewidth=0.4, zorder=0.5))
    ax.set(xlim=(-180, 180), xticks=range(-180, 181, 60), xlabel="Longitude (degrees east)")
    ax.set(ylim=(-90, 90), yticks=range(-90, 91, 30), ylabel="Latitude (degrees north)")
    ax.set(aspect="equal", facecolor=SEA, axisbelow=True)
    ax.grid(color=COAST, alpha=0.2, linewidth=0.5)


def track_line(positions: pd.DataFrame) -> tuple[Values, Values]:
    """Longitudes and latitudes for `ax.plot`: out to both edges at the date line, with NaN to lift the pen."""
    points = positions[["longitude", "latitude"]].to_numpy(float)
    points = np.insert(points, _breaks(positions), np.nan, axis=0)
    crossings = np.flatnonzero(np.abs(np.diff(points[:, 0])) > 180)
    (lon1, lat1), (lon2, lat2) = points[crossings].T, points[crossings + 1].T
    edge = np.copysign(180, lon1)
    width = lon2 + 2 * edge - lon1
    share = np.divide(edge - lon1, width, out=np.zeros_like(width), where=width != 0)
    latitude = lat1 + share * (lat2 - lat1)
    lift = np.full_like(edge, np.nan)
    detour = np.column_stack([edge, latitude, lift, lift, -edge, latitude]).reshape(-1, 2)
    points = np.insert(points, np.repeat(crossings + 1, 3), detour, axis=0)
    return points[:, 0], points[:, 1]


def plot_log(positions: pd.DataFrame) -> Figure:
    """The ground track on a world map, above latitude over time. A long log is drawn as a density."""
    if positions.empty:
        raise WorkbookError("There are no positions to draw. Log at least one first.")
    first, last = positions["timestamp"].iloc[[0, -1]].dt.tz_convert("UTC")
    figure = Figure(figsize=(11, 8.5))
    world, timeline = figure.add_axes((0.08, 0.36, 0.82, 0.58)), figure.add_axes((0.08, 0.08, 0.82, 0.21))
    draw_world(world)
    days = dates.date2num(positions["timestamp"].dt.tz_convert(None).to_numpy())
    if days[-1] - days[0] > MOST_DAYS_AS_LINE and len(positions) > MOST_POSITIONS_AS_LINE:
        _draw_densities(figure, world, timeline, positions, days)
    else:
        _draw_lines(world, timeline, positions, days)

    span = f"{len(positions):,} positions, {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
    world.set_title(f"ISS ground track: {span if len(positions) > 1 else f'1 position, {first:%Y-%m-%d %H:%M}'} UTC")
    margin = max(0.01 * (days[-1] - days[0]), 3 / 1440)  # at least three minutes
    timeline.set(xlim=(days[0] - margin, days[-1] + margin), xlabel="Time (UTC)")
    timeline.set(ylim=(-65, 65), yticks=range(-60, 61, 30), ylabel="Latitude (degrees north)")
    timeline.xaxis.set_major_locator(locator := dates.AutoDateLocator(tz="UTC"))
    timeline.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, tz="UTC"))
    timeline.grid(color=COAST, alpha=0.2, linewidth=0.5)
    return figure


def _breaks(positions: pd.DataFrame) -> NDArray[np.intp]:
    """The rows that are not to be joined to the row before."""
    too_long = np.diff(unix_seconds(positions["timestamp"])) > LONGEST_LINE_SECONDS
    return np.flatnonzero(gaps(positions["timestamp"]) | too_long) + 1


def _draw_lines(world: Axes, timeline: Axes, positions: pd.DataFrame, days: Values) -> None:
    latitude, longitude = positions["latitude"].to_numpy(float), positions["longitude"].to_numpy(float)
    breaks = _breaks(positions)
    world.plot(*track_line(positions), color=BLUE, linewidth=1.1)
    timeline.plot(np.insert(days, breaks, np.nan), np.insert(latitude, breaks, np.nan), color=BLUE, linewidth=1.1)

    # A position with a break on both sides is on no line, so it needs a dot however long the log is.
    alone = np.intersect1d(np.append(0, breaks), np.append(breaks, len(days)) - 1)
    dotted = np.arange(len(days)) if len(days) <= MOST_POSITIONS_AS_DOTS else alone
    world.scatter(longitude[dotted], latitude[dotted], s=9, color=BLUE, zorder=2)
    timeline.scatter(days[dotted], latitude[dotted], s=9, color=BLUE, zorder=2)

    world.plot(longitude[0], latitude[0], "o", color="black", fillstyle="none", markersize=9, label="First position")
    world.plot(longitude[-1], latitude[-1], "D", color=ORANGE, markersize=6, label="Last position")
    world.legend(loc="lower left", ncols=2)


def _draw_densities(figure: Figure, world: Axes, timeline: Axes, positions: pd.DataFrame, days: Values) -> None:
    latitude, longitude = positions["latitude"].to_numpy(float), positions["longitude"].to_numpy(float)
    on_map = _draw_density(world, longitude, latitude, (-180, 180))
    in_time = _draw_density(timeline, days, latitude, (days[0], days[-1]))
    figure.colorbar(on_map, figure.add_axes((0.915, 0.4, 0.012, 0.5)), label="Positions per 2° × 2° cell")
    figure.colorbar(in_time, figure.add_axes((0.915, 0.08, 0.012, 0.21)), label="Positions per cell")


def _draw_density(ax: Axes, x: Values, latitude: Values, limits: tuple[float, float]) -> AxesImage:
    # Counting cell numbers is several times quicker than numpy.histogram2d, which searches for each bin.
    rows, columns = 90, 180
    column = np.clip(((x - limits[0]) * (columns / (limits[1] - limits[0]))).astype(int), 0, columns - 1)
    row = np.clip(((latitude + 90) * (rows / 180)).astype(int), 0, rows - 1)
    counts = np.bincount(row * columns + column, minlength=rows * columns).reshape(rows, columns)
    return ax.imshow(
        np.ma.masked_equal(counts, 0),
        extent=(*limits, -90, 90),
        origin="lower",
        aspect=ax.get_aspect(),
        cmap=DENSITY,
        vmin=0,
        interpolation="nearest",
    )
