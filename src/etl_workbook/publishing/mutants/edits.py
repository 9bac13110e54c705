"""One small change to a text."""

from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    new: str = ""

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


def swaps(pairs: str) -> dict[str, list[str]]:
    """Read "a = b, c > d": a and b stand in for each other, and d stands in for c."""
    table: dict[str, list[str]] = {}
    for pair in pairs.split(","):
        one, other = (word.strip() for word in pair.replace(">", "=").split("="))
        table.setdefault(one, []).append(other)
        if "=" in pair:
            table.setdefault(other, []).append(one)
    return table
