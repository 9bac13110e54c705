"""Find rows that add up other rows, in any language.

A row may equal a sum by chance, so each match is given odds against that. 10 + 20 = 30 has low odds, and
12.50 + 7.25 + 3.10 = 22.85 has high ones. A gap in the row, or a word such as "Total", raises them.
"""

from collections.abc import Iterator

import numpy as np

from etl_workbook.etl.csv.outline import END_ROWS, Grid

DOUBTFUL, CERTAIN = 50, 800  # odds
FOR_A_WORD, FOR_A_GAP = 10, 20
TOTAL_WORD = (
    r"(?:sub-?|grand |running )?totals?|totale|totaal|totalt|sum|summe|summa|suma|somme|soma|gesamt\pL*|insgesamt"
    r"|zwischensumme|ergebnis|jumlah|razem|celkem|toplam|итого|всего|合计|总计|合計|小计|小計|합계"
    r"|overall|average|mean|moyenne|mittelwert|durchschnitt|promedio"
)


class _Rows:
    """The numbers of a grid, and what else speaks for or against each row being a total."""

    def __init__(self, grid: Grid) -> None:
        numeric = 3 * np.isfinite(grid.amounts).sum(axis=0) >= len(grid.lines)
        self.amounts, self.middle = grid.amounts[:, numeric], grid.middle[numeric]
        self.units = np.array([_last_digit(column) for column in self.amounts.T])
        self.worded = np.asarray(grid.matches(rf"(?is)(?:.*\PL)?(?:{TOTAL_WORD})(?:\PL.*)?").any(axis=1))
        self.worded &= self.worded.mean() < 0.9  # a word that all rows have marks none
        usually_filled, usually_figures = (cells.mean(axis=0) > 0.5 for cells in (~grid.missing, grid.figures))
        self.gapped = np.asarray(((grid.missing & usually_filled) | (grid.words & usually_figures)).any(axis=1))
        self.marked = self.worded | self.gapped
        self.dated = grid.dates.any(axis=1) & ~self.marked

    def odds(self, row: int, parts: np.ndarray) -> float:
        """How unlikely it is that this row matches the sums of these amounts by chance. Below 1, it does not match."""
        odds, matched = 0.1 if self.dated[row] else 1.0, False
        for value, column, unit in zip(self.amounts[row], parts.T, self.units, strict=True):
            terms = column[np.isfinite(column) & (column != 0)]
            miss = abs(value - terms.sum())
            # A copy of one value shows nothing, and nor do rows that are numbered 1, 2, 3.
            if np.isnan(value) or (miss < unit / 2 and len(terms) < 2) or (value == 3 and {*terms} == {1, 2}):
                continue
            if miss > self.slack(row, value, unit, len(terms)):
                # It may be an average or a ratio; or a count of people, some of whom are in several rows.
                bounds = [*terms, terms.sum()] if self.marked[row] else terms
                odds /= 2 if len(terms) and min(bounds) <= value <= max(bounds) else 10
            elif not (matched and len(terms) == 2 and terms.max() == 2 * terms.min()):  # 10, 20, 30 counts once
                odds, matched = min(odds * _odds_of_a_match(value, terms, unit), 1e100), True
        return odds * (self.signs(row) if matched else 1)

    def signs(self, row: int) -> int:
        return (FOR_A_WORD if self.worded[row] else 1) * (FOR_A_GAP if self.gapped[row] else 1)

    def slack(self, row: int | np.ndarray, value: np.ndarray, unit: np.ndarray, count: int | np.ndarray) -> np.ndarray:
        """How far rounded terms may miss their sum. Whole numbers are taken as exact, unless the row is marked."""
        rounding = np.minimum(unit * np.sqrt(count), np.abs(value) / 50) * ((unit < 1) | self.marked[row])
        return np.maximum(rounding, unit / 4 + np.abs(value) * 1e-12)


def _odds_of_a_match(value: float, terms: np.ndarray, unit: float) -> float:
    """About how many other values were as likely: more if it has many digits, and if it is far above its terms."""
    common_factor = np.gcd.reduce(np.round(terms / unit % 1e15).astype(np.int64)) * unit
    step = max(common_factor, 3 * abs(value - terms.sum()), unit)
    excess = abs(value) / np.abs(terms).max()
    if excess <= 1:  # with mixed signs, a running sum passes any small value sooner or later
        return max(abs(value) / step / len(terms), 0.5)
    return abs(value) / step * (4 * excess**2 if len(terms) > 2 else 1)


def find_sums(grid: Grid, has_lost_totals: bool) -> dict[int, bool]:
    """Each row that adds up others, and whether that is certain. Totals of totals are found in later rounds."""
    rows, found = _Rows(grid), dict[int, bool]()
    left = np.arange(len(grid.lines))
    after_the_total: list[int] = []  # such as tax, or the amount due
    while rows.amounts.size and (totals := _next_totals(rows, left)):
        row, is_alone = max(totals), len(totals) == 1
        if is_alone and not rows.marked[row] and (has_lost_totals or rows.marked[list(found)].any()):
            break  # this table marks its totals, so one unmarked match is chance
        if is_alone and not found and rows.marked[row] and len(left) - row <= min(row, 5):
            after_the_total = left[row:].tolist()
        found |= totals
        left = np.setdiff1d(left, list(totals))
    return dict.fromkeys(after_the_total, False) | found


def _next_totals(rows: _Rows, left: np.ndarray) -> dict[int, bool]:
    """Totals stand under or over their rows, and a grand total may stand at the other end."""
    best, found = 1.0, {}
    any_row = np.ones_like(rows.marked)
    # The likeliest rows first, so that a chance match among the data does not hide the total under it.
    for among, least in [(rows.worded, 1), (rows.marked, 1), (any_row, DOUBTFUL), (any_row, 1)]:
        for order in (left, left[::-1], left[1:], left[-2::-1]):
            chain, rest = _chain(rows, order, among, least)
            # A true chain of subtotals runs to the table's end, or to its footer.
            unexplained = (~rows.marked[rest]).sum() + len(left) - len(order)
            merit = np.prod(np.minimum(list(chain.values()), 1e9)[:30]) / DOUBTFUL / (1 + unexplained) ** 2
            if merit >= best:
                certain = not unexplained and merit * DOUBTFUL >= CERTAIN and rows.worded[list(chain)].all()
                best, found = merit, dict.fromkeys(chain, bool(certain))
        if found:
            break
    return found


def _chain(rows: _Rows, order: np.ndarray, among: np.ndarray, least: int) -> tuple[dict[int, float], np.ndarray]:
    """Each row that adds up all rows since the last such row, with its odds; and the rows after the last."""
    amounts, candidates = rows.amounts[order], np.flatnonzero(among[order])
    if rows.middle.any():  # the rows that were passed over count as one more row, which is no candidate
        middle = np.argmax(np.diff(order >= END_ROWS)) + 1
        amounts, order = np.insert(amounts, middle, rows.middle, axis=0), np.insert(order, middle, END_ROWS)
        candidates += candidates >= middle
    sums_above = np.nancumsum(amounts, axis=0) - np.nan_to_num(amounts)

    def close_matches(start: int) -> Iterator[int]:
        """A quick sieve, a few rows at a time, for rows that are near the sum in some column."""
        for first in range(np.searchsorted(candidates, start, side="right"), len(candidates), 64):
            places = candidates[first : first + 64]
            misses = np.abs(amounts[places] - (sums_above[places] - sums_above[start]))
            slack = rows.slack(order[places, None], amounts[places], rows.units, (places - start)[:, None])
            yield from places[(misses <= slack).any(axis=1)].tolist()

    chain, start = dict[int, float](), 0
    while True:
        weighed = ((place, rows.odds(order[place], amounts[start:place])) for place in close_matches(start))
        if not (link := next(((place, odds) for place, odds in weighed if odds >= least), None)):
            return chain, order[start:]
        chain[int(order[link[0]])], start = link[1], link[0] + 1


def _last_digit(amounts: np.ndarray) -> float:
    """The worth of the last digit that the column uses: 0.01 for prices."""
    known = amounts[np.isfinite(amounts)]
    return next((10.0**-places for places in range(6) if np.array_equal(known.round(places), known)), 1e-6)
