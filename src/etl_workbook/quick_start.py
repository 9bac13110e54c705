"""Large libraries make millions of objects as they load, and keep them. Python searches these again and again."""

import atexit
import gc


def collect_seldom() -> None:
    """For a command's own process, where it saves up to a quarter of the time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or there is one more search on the way out
