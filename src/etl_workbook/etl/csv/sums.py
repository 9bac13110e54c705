"""Find rows that add up other rows, in any language.

A row may equal a sum by chance, so each match is given odds against that. 10 + 20 = 30 has low odds, and
12.50 + 7.25 + 3.10 = 22.85 has high ones. A gap in the row, or a word such as "Total", raises them.
"""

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
            if miss > self.slack(row, value, unit, len(terms)):  # it may be an average or a ratio, if in range
                odds /= 2 if len(terms) and terms.min() <= value <= terms.max() else 10
            elif not (len(terms) == 2 and terms.max() == 2 * terms.min()) or not matched:  # 10, 20, 30 counts once
                step = max(np.gcd.reduce(np.round(terms / unit % 1e15).astype(np.int64)) * unit, 3 * miss, unit)
                excess = abs(value) / np.abs(terms).max()
                spread = 1 / len(terms) if excess <= 1 else 4 * excess**2 if len(terms) > 2 else 1
                odds, matched = min(odds * max(abs(value) / step * spread, 0.5), 1e100), True
        return odds * (self.signs(row) if matched else 1)

    def signs(self, row: int) -> int:
        return (FOR_A_WORD if self.worded[row] else 1) * (FOR_A_GAP if self.gapped[row] else 1)

    def slack(self, row: int | np.ndarray, value: np.ndarray, unit: np.ndarray, count: int | np.ndarray) -> np.ndarray:
        """How far rounded terms may miss their sum. Whole numbers are taken as exact, unless the row is marked."""
        rounding = np.minimum(unit * np.sqrt(count), np.abs(value) / 50) * ((unit < 1) | self.marked[row])
        return np.maximum(rounding, unit / 4 + np.abs(value) * 1e-12)


def find_sums(grid: Grid, has_lost_totals: bool) -> dict[int, bool]:
    """Each row that adds up others, and whether that is certain. Totals of totals are found in later rounds."""
    rows, found = _Rows(grid), dict[int, bool]()
    left = np.arange(len(grid.lines))
    after_the_total: list[int] = []  # such as tax, or the amount due
    while rows.amounts.size and (totals := _next_totals(rows, left)):
        if len(totals) == 1 and not rows.marked[min(totals)] and (has_lost_totals or rows.marked[list(found)].any()):
            break  # this table marks its totals, so one unmarked match is chance
        if len(totals) == 1 and not found and len(left) - max(totals) <= min(max(totals), 5):
            after_the_total = left[max(totals) :].tolist()
        found |= totals
        left = np.setdiff1d(left, list(totals))
    return dict.fromkeys(after_the_total, False) | found


def _next_totals(rows: _Rows, left: np.ndarray) -> dict[int, bool]:
    """Totals stand under or over their rows, and a grand total may stand at the other end."""
    best, found = 1.0, {}
    for among, least in [(rows.worded, 1), (rows.marked, 1), (rows.marked | True, DOUBTFUL), (rows.marked | True, 1)]:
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
    amounts = rows.amounts[order]
    terms = np.nan_to_num(amounts)
    gap = np.flatnonzero(np.diff(order >= END_ROWS)) + 1  # where the middle of a long table was passed over
    before = np.cumsum(terms, axis=0) - terms
    before[gap[0] if len(gap) else len(order) :] += rows.middle
    candidates = np.flatnonzero(among[order])
    chain, start = {}, 0
    while len(candidates := candidates[np.searchsorted(candidates, start, side="right") :]):
        near = candidates[:64]
        counts = (near - start)[:, None] + 1e6 * rows.middle.any() * (near[:, None] >= END_ROWS)
        misses = np.abs(amounts[near] - (before[near] - before[start]))
        close = misses <= rows.slack(order[near][:, None], amounts[near], rows.units, counts)
        candidates, after = candidates[64:], candidates
        for place in near[close.any(axis=1)]:
            parts = amounts[start:place]
            if len(gap) and start <= gap[0] <= place and rows.middle.any():
                parts = np.vstack([parts, rows.middle])
            if (odds := rows.odds(order[place], parts)) >= least:
                chain[int(order[place])], start, candidates = odds, place + 1, after
                break
    return chain, order[start:]


def _last_digit(amounts: np.ndarray) -> float:
    """The worth of the last digit that the column uses: 0.01 for prices."""
    known = amounts[np.isfinite(amounts)]
    return next((10.0**-places for places in range(6) if np.array_equal(known.round(places), known)), 1e-6)
