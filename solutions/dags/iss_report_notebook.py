# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A day of the International Space Station
#
# Where did the station fly on one day, how fast, and how long did an orbit take?
#
# The positions are **practice data**, computed from an orbit measured in February 2026. The further the day is from
# then, the less they say about the real station.

# %% tags=["parameters"]
day = "2026-02-15"  # in UTC
step_seconds = 180  # between two positions

# %%
import io
from datetime import UTC, date, datetime, time

import pandas as pd
import requests
from IPython.display import Image, display
from matplotlib.figure import Figure
from pydantic import BaseModel, Field

from etl_workbook.iss.plots import draw_world, track_line
from etl_workbook.iss.summary import ground_speed
from etl_workbook.iss.track import period_minutes
from etl_workbook.practice_api import PracticeApi


class Parameters(BaseModel):
    """papermill checks nothing, so the notebook does."""

    day: date
    step_seconds: int = Field(ge=10, le=600)


asked = Parameters.model_validate({"day": day, "step_seconds": step_seconds})

# %% [markdown]
# The practice API has a clock of its own. Setting it before each request gives a whole day in a moment.

# %%
midnight = int(datetime.combine(asked.day, time(), UTC).timestamp())
answers = []
with PracticeApi() as api, requests.Session() as session:
    for second in range(0, 86_400, asked.step_seconds):
        api.clock.set(midnight + second)
        response = session.get(api.url("wheretheiss"), timeout=10)
        if not response.ok:
            raise ValueError(f"There is no position for {asked.day}. {response.json()['error']}.")
        answers.append(response.json())

positions = pd.DataFrame(answers)
positions["timestamp"] = pd.to_datetime(positions["timestamp"], unit="s", utc=True)

# %% [markdown]
# ## The day in figures

# %% tags=["figures"]
orbit_minutes = period_minutes(positions) or float("nan")
figures = {
    "day": str(asked.day),
    "positions": len(positions),
    "orbit_minutes": round(orbit_minutes, 1),
    "ground_speed_km_s": round(ground_speed(positions) or float("nan"), 2),
    "mean_altitude_km": round(float(positions["altitude"].mean()), 1),
    "furthest_north_degrees": round(float(positions["latitude"].max()), 1),
    "sunlit_percent": round(100 * float((positions["visibility"] == "daylight").mean())),
}
# As text for a reader, and as JSON for a program that collects many reports.
text = "\n".join(f"{name:<24}{value}" for name, value in figures.items())
display({"text/plain": text, "application/json": figures}, raw=True)

# %% [markdown]
# ## The ground track
#
# Each orbit lies west of the one before, because the Earth turns beneath the station.

# %% tags=["map"]
figure = Figure(figsize=(9, 5), layout="constrained")
ax = figure.add_subplot()
draw_world(ax)
ax.plot(*track_line(positions), color="#0072B2", linewidth=1)
title = f"The station circled the Earth {1440 / orbit_minutes:.1f} times on {asked.day} (practice data)"
ax.set_title(title, loc="left", weight="bold")
picture = io.BytesIO()
figure.savefig(picture, format="png")
display(Image(picture.getvalue(), alt=f"A world map with the day's ground track. {title}."))
