"""Pictures that explain when the station can be seen."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Wedge

from etl_workbook.iss.orbit import skyfield_times
from etl_workbook.iss.passes import DARK_BELOW_DEGREES
from etl_workbook.iss.sun import sun_direction, sun_elevation

NIGHT, DUSK, DAY, GOLD, PALE, SEA = "#0B1533", "#3B4F8C", "#CFE5F5", "#FFC845", "#B8C4E0", "#2A7F9E"
ARROW = {"arrowstyle": "-|>", "color": GOLD, "mutation_scale": 24, "shrinkA": 0, "shrinkB": 0}
EARTH, ORBIT = 6371, 6371 + 420  # kilometres from the Earth's centre


def pass_from_the_side() -> Figure:
    """A pass straight overhead, from 10 degrees up to 10 degrees up."""
    reach = np.degrees(np.arccos(EARTH / ORBIT * np.cos(np.radians(10)))) - 10  # degrees of orbit, from rise to peak
    title = (
        f"Even a pass straight overhead lasts under {np.ceil(2 * reach / 360 * 93):.0f} minutes of a 93-minute orbit"
    )
    figure, axes = _side_view(title, (-2300, 2300), (-480, 850))
    arc = _around(ORBIT, np.linspace(-reach, reach))
    axes.fill([0, *arc[0]], [0, *arc[1]], color=DUSK, alpha=0.7, linewidth=0)
    axes.plot(*arc, color=GOLD, linewidth=3)
    for word, angle, height in [("Rises", -reach, 10), ("Peaks", 0, 90), ("Sets", reach, 10)]:
        x, y = _around(ORBIT, angle)
        axes.plot([0, x], [0, y], "-o", color=GOLD, linewidth=0.8, markevery=[1], markersize=9)
        axes.text(1.13 * x, y + 90, f"{word} at {height}°\n{np.hypot(x, y):,.0f} km away", color="white", ha="center")
    axes.axhline(0, color=PALE, linewidth=0.8, linestyle="--")
    axes.text(1350, -85, "Your horizon", color=PALE)
    axes.add_patch(Wedge((0, 0), 900, 0, 10, color=GOLD, alpha=0.3, linewidth=0))
    axes.text(930, 75, "10° of elevation", color=GOLD, va="center")
    axes.text(-2250, 75, "The orbit", color=PALE, rotation=18)
    for angle in (-reach / 2, reach / 2):
        axes.annotate("", _around(ORBIT, angle + 0.5), _around(ORBIT, angle), arrowprops=ARROW)
    axes.plot(0, 0, "^", color="white", markersize=9, zorder=3)
    axes.text(0, -150, "You", color="white", ha="center", weight="bold")
    return figure


def three_watchers() -> Figure:
    """The station overhead by day, at dusk and at night."""
    dark = -DARK_BELOW_DEGREES
    shadow = np.degrees(np.arccos(EARTH / ORBIT))  # how far past sunset the orbit enters the shadow
    title = f"Overhead, it shines in a dark sky only while the Sun is {dark}° to {shadow:.0f}° below the horizon"
    figure, axes = _side_view(title, (-3300, 4700), (-1750, 1250))
    axes.set(facecolor="#FFF4D6", xlabel="Kilometres (to scale, except for the depth of the sky)")
    axes.fill_between([0, 4700], 0, -1750, color=NIGHT, zorder=0)
    axes.fill_between([0, 4700], 0, -1750, color=NIGHT, alpha=0.6, linewidth=0, zorder=2)
    axes.add_patch(Wedge((0, -EARTH), EARTH + 200, 90 - dark, 150, color="#9CCBEE", linewidth=0))
    axes.text(*_around(EARTH + 95, -5), "Bright sky", color=NIGHT, size=9, ha="center", va="center", rotation=5)
    for height in (650, 850, 1050):
        axes.annotate("", (-2500, height), (-3200, height), arrowprops=ARROW | {"color": "#C77700"})
    axes.text(-2430, 850, "Sunlight", color="#8F5600", weight="bold", va="center")
    axes.text(4600, -190, "The Earth's shadow", color=PALE, ha="right", style="italic")
    for colour, width in [(NIGHT, 7), (GOLD, 4)]:
        axes.plot(*_around(ORBIT, np.linspace(dark, shadow)), color=colour, linewidth=width, zorder=3)
    for angle in (dark, shadow):
        spot, label = _around(ORBIT, angle), _around(ORBIT + 480, angle)
        axes.annotate(f"Sun {angle:.0f}° below", spot, label, ha="center", arrowprops={"arrowstyle": "-"})
    cases = {-16: "Day:\nthe sky is too bright", 13: "Dusk or dawn:\nit can be seen", 33: "Night:\nit is in shadow"}
    for angle, words in cases.items():
        axes.plot(*_around(ORBIT, angle), "*", color=GOLD if angle < shadow else DUSK, mec=DUSK, ms=24, zorder=4)
        axes.plot(*_around(EARTH, angle), "o", color="white", mec=NIGHT, markersize=8, zorder=3)
        colour = GOLD if dark < angle < shadow else "white"
        axes.text(*_around(EARTH - 560, angle), words, color=colour, weight="bold", ha="center", va="center")
    axes.text(*_around(ORBIT + 200, -16), "The station", ha="center")
    return figure


def pass_calendar(passes: pd.DataFrame, latitude: float, longitude: float, tz: str, title: str) -> Figure:
    """A row for each day, shaded by the Sun's height. `passes` has each one's `time`, lowest `sun`, and `visible`."""
    margin = pd.Timedelta(days=2)  # so that the first and last days are whole on any clock
    grid = pd.Series(
        pd.date_range(passes["time"].min().floor("D") - margin, passes["time"].max() + margin, freq="5min")
    )
    light = _on_calendar(grid, tz).assign(sun=sun_elevation(sun_direction(skyfield_times(grid)), latitude, longitude))
    marks = passes.join(_on_calendar(passes["time"], tz))
    light = light.pivot_table(index="date", columns="hour", values="sun").loc[marks["date"].min() : marks["date"].max()]
    marks["row"] = light.index.get_indexer(pd.Index(marks["date"]))

    figure = Figure(figsize=(10, 5), layout="constrained")
    axes = figure.subplots()
    shades = LinearSegmentedColormap.from_list("sky", [(0, NIGHT), (0.55, DUSK), (0.78, "#E8B89B"), (1, DAY)])
    picture = axes.imshow(light, cmap=shades, vmin=-24, vmax=6, aspect="auto", extent=(0, 24, len(light) - 0.5, -0.5))
    lost, dark = ~marks["visible"], marks["sun"] < DARK_BELOW_DEGREES
    for label, rows, marker, size, colour in [
        ("In shadow", marks[lost & dark], "X", 80, PALE),
        ("Visible", marks[~lost], "*", 280, GOLD),
        ("Sky too bright", marks[lost & ~dark], "o", 45, "white"),
    ]:
        axes.scatter(rows["hour"], rows["row"], size, colour, marker=marker, ec=NIGHT, label=f"{label}: {len(rows)}")
    axes.set_yticks(range(len(light)), [f"{day:%a %d %b}" for day in light.index])
    axes.set_xticks(range(0, 25, 3), [f"{hour:02}:00" for hour in range(0, 25, 3)])
    axes.set(title=title, xlabel=f"Time on the clock ({tz})")
    figure.colorbar(picture, label="Sun's elevation (degrees)", ticks=range(-24, 7, 6), extend="both", pad=0.02)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _on_calendar(times: pd.Series, tz: str) -> pd.DataFrame:
    """Each time's local date, and its hour as a number."""
    clock = times.dt.tz_convert(tz).dt.tz_localize(None)
    return pd.DataFrame({"date": clock.dt.floor("D"), "hour": clock.dt.hour + clock.dt.minute / 60})


def _around(radius: float, degrees: Any) -> tuple[Any, Any]:
    """The x and y of a point this many degrees clockwise from the top of the Earth."""
    return radius * np.sin(np.radians(degrees)), radius * np.cos(np.radians(degrees)) - EARTH


def _side_view(title: str, xlim: tuple[int, int], ylim: tuple[int, int]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlim=xlim, ylim=ylim, aspect="equal", facecolor=NIGHT, yticks=[])
    axes.set_xlabel("Kilometres (drawn to scale)")
    axes.add_patch(Circle((0, -EARTH), EARTH, color=SEA, zorder=2))
    axes.plot(*_around(ORBIT, np.linspace(-60, 60, 200)), ":", color="#8793B3")
    return figure, axes
