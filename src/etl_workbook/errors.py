"""The one kind of error that is meant for a person to read."""


class WorkbookError(Exception):
    """Bad input or a fault outside our code. The message names the cause and the cure."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our code.
        return [f"{type(self).__name__}: {self}"]
