"""Draw the README's chart from the mart domain_kinds."""

from pathlib import Path

from matplotlib.figure import Figure
from sqlalchemy import Engine, create_engine, text

from pipeline.settings import database_url

PICTURE = Path(__file__).parent.parent / "docs" / "finding.png"
LABELS = {"edu": "Ends in .edu", "academic": "Ends like .ac.uk or .edu.ng", "other": "Any other ending"}


def draw(engine: Engine) -> tuple[Figure, str]:
    """The chart, and its finding in words."""
    with engine.connect() as connection:
        rows = connection.execute(text("SELECT * FROM analytics.domain_kinds ORDER BY universities, kind")).all()
    edu, total = sum(row.universities for row in rows if row.kind == "edu"), sum(row.universities for row in rows)
    finding = f"A check for .edu recognises {edu / total:.0%} of {total:,} universities"
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    axes = figure.subplots()
    colours = ["#0072B2" if row.kind == "edu" else "#B5B5B5" for row in rows]
    bars = axes.barh([LABELS[row.kind] for row in rows], [row.universities for row in rows], color=colours)
    axes.bar_label(bars, [f"{row.universities:,} ({row.percent}%)" for row in rows], padding=4)
    axes.set(title=finding, xlabel="Universities, by their main domain")
    axes.margins(x=0.2)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, finding


if __name__ == "__main__":
    figure, finding = draw(create_engine(database_url()))
    figure.savefig(PICTURE, dpi=120)
    print(finding)
