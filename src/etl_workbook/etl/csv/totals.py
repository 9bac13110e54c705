"""Rows that are like totals though they do not add up: the total of a longer report, or its averages."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from etl_workbook.etl.csv.shape import Shape
from etl_workbook.etl.csv.sums import DOUBTFUL, TOTAL_WORD

LABEL = rf"(?i)(?:\S+ ){{0,3}}(?:{TOTAL_WORD})(?:[^\pL\d]*| ?[:(].*| g[eé]n[eé]ral| geral)"


def like_totals(shape: Shape, totals: Collection[int]) -> Iterator[int]:
    """`totals` are the rows that do add up."""
    grid = shape.grid
    first_cells = np.argmax(~grid.missing, axis=1)
    labelled = grid.matches(LABEL)[np.arange(shape.count), first_cells] & ~shape.dated
    body = np.flatnonzero(~shape.lone | shape.fits).tolist()
    for row in {*body[:1], *body[-1:]}.difference(totals) if len(body) > 1 else ():
        if _sums_up(shape, row, np.setdiff1d(body, [row, *totals]), labelled[row]):
            yield row
    # In mid-table one such row may be a firm called Total.
    gapped = labelled & (grid.missing & (grid.missing.mean(axis=0) < 0.5)).any(axis=1)
    for row in np.flatnonzero(gapped).tolist():
        if totals or len(set(grid.cells[gapped, 0])) > 1 or gapped[-2:].any():
            yield row


def _sums_up(shape: Shape, row: int, others: np.ndarray, labelled: bool) -> bool:
    """Whether a first or last row is called a total, is larger than all others together, or is their average."""
    grid, gaps = shape.grid, shape.gaps[row]
    places = np.isfinite(grid.amounts[row]) & np.isfinite(grid.amounts[others]).any(axis=0)
    values, rest = grid.amounts[row, places], grid.amounts[others][:, places]
    if not rest.size:
        return bool(labelled and (gaps or shape.of_figures.any()))
    highest, lowest = np.nanmax(rest, axis=0), np.nanmin(rest, axis=0)
    if labelled:  # a firm called Total has other words in its row, and numbers like its neighbours'
        return bool(gaps or grid.words[row].sum() == 1 or (values > highest).all())
    if len(rest) < 3 or shape.dated[row]:
        return False
    if gaps and ((values >= np.minimum(np.nansum(rest, axis=0), 20 * highest)) & (values > highest)).all():
        return True
    units = np.array([10.0 ** -len(re.sub(r"^[^.,]*|\D", "", cell)) for cell in grid.cells[row, places]])
    is_mean = np.abs(values - np.nanmean(rest, axis=0)) <= units / 2
    return bool(is_mean.all() and np.prod((highest - lowest) / units) >= DOUBTFUL * (1 if gaps else 20))
