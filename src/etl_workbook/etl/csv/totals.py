"""Rows that are like totals though they do not add up: the total of a longer report, averages, balances."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

import numpy as np

from etl_workbook.etl.csv.shape import Shape
from etl_workbook.etl.csv.sums import DOUBTFUL, TOTAL_WORD

LABEL = rf"(?i)(?:\S+ ){{0,3}}(?:{TOTAL_WORD})(?:[^\pL\d]*| ?[:(].*| g[eé]n[eé]ral| geral)"
BALANCE = r"(?i).*(?:balance|saldo|solde|kontostand|forward)\b.*"


def like_totals(shape: Shape, totals: Collection[int]) -> Iterator[int]:
    """`totals` are the rows that do add up."""
    grid = shape.grid
    labelled = grid.matches(LABEL)[np.arange(shape.count), np.argmax(~grid.missing, axis=1)] & ~shape.dated
    balances = grid.matches(BALANCE).any(axis=1) & (shape.gaps > 0)
    body = np.flatnonzero(~shape.lone | shape.fits).tolist()
    for inwards in (body, body[::-1]) if len(body) > 1 else ():
        end = inwards[0]
        if balances[end] or _sums_up(shape, end, np.setdiff1d(body, [end, *totals]), labelled[end]):
            yield end
        if len(run := list(takewhile(labelled.__getitem__, inwards))) > 1:
            yield from run if len(run) < len(body) else []
    # In mid-table, one such row may be a firm called Total.
    gapped = labelled & (grid.missing & (grid.missing.mean(axis=0) < 0.5)).any(axis=1)
    if totals or len(set(grid.cells[gapped, 0])) > 1 or gapped[-2:].any():
        yield from np.flatnonzero(gapped).tolist()


def _sums_up(shape: Shape, row: int, others: np.ndarray, labelled: bool) -> bool:
    """Whether a first or last row is called a total, is beyond all the others, or is their average."""
    grid, gaps = shape.grid, shape.gaps[row]
    places = np.isfinite(grid.amounts[row]) & np.isfinite(grid.amounts[others]).any(axis=0)
    values, rest = grid.amounts[row, places], grid.amounts[others][:, places]
    if not rest.size:
        return bool(labelled and (gaps or shape.of_figures.any() or grid.figures[row].any()))
    highest, lowest = np.nanmax(rest, axis=0), np.nanmin(rest, axis=0)
    if labelled:  # a firm called Total has other words in its row, and numbers like its neighbours'
        return bool(gaps or grid.words[row].sum() == 1 or (values > highest).all())
    lacks_a_figure = row == 0 and gaps and (grid.missing[row] & shape.of_figures).any()
    if lacks_a_figure and min(rest.shape) > 1 and (values >= highest).all() and (values > highest).any():
        return not shape.dated[row]  # such as the points possible, in a list of marks
    if len(rest) < 3 or shape.dated[row]:
        return False
    if gaps and ((values >= np.minimum(np.nansum(rest, axis=0), 20 * highest)) & (values > highest)).all():
        return True
    units = np.array([10.0 ** -len(re.sub(r"^[^.,]*|\D", "", cell)) for cell in grid.cells[row, places]])
    is_mean = np.abs(values - np.nanmean(rest, axis=0)) <= units / 2
    return bool(is_mean.all() and np.prod((highest - lowest) / units) >= DOUBTFUL * (1 if gaps else 20))
