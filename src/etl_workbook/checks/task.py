"""What a learner is asked for, and the help that they can get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

SECONDS = 10
MEGABYTES = 1000


@dataclass(frozen=True)
class Task:
    name: str  # what the learner defines: a function, class or variable, or a file such as "job.py"
    hints: Sequence[str] = ()
    mistakes: Mapping[str, str] = field(
        default_factory=dict
    )  # a short name for each misunderstanding, and its feedback
    seconds: float = SECONDS  # how long one call of the learner's code may take
    megabytes: int = MEGABYTES  # how much memory it may use, with the programs that it starts

    def __post_init__(self) -> None:
        if isinstance(self.hints, str):
            raise TypeError('`hints` should be a list, such as ["First hint.", "Second hint."]')
        if not isinstance(self.mistakes, Mapping):
            raise TypeError('`mistakes` should be a dictionary, such as {"name": "What to tell the learner."}')

    @property
    def is_file(self) -> bool:
        return not self.name.isidentifier()
