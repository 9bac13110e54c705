"""The practice API's own time, which never follows the wall clock."""

from dataclasses import dataclass

START = 1_771_113_600  # 2026-02-15 00:00:00 UTC, just after the bundled element set was measured
DAY = 86_400


@dataclass
class Clock:
    now: int = START  # Unix seconds
    step: int = 5

    def advance(self, seconds: float) -> None:
        self.set(self.now + seconds)

    def set(self, unix: float) -> None:
        self.now = round(unix)

    def tick(self) -> int:
        """Read the time, then move on by one step."""
        now = self.now
        self.advance(self.step)
        return now
