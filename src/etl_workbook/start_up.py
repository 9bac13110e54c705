"""What a command sets in its own process, where some systems' defaults would make it fail."""

import io
import sys

OPEN_FILES = 4096


def print_any_letter() -> None:
    """A letter that the output's encoding lacks is written as its code, such as \\u0141."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def allow_many_files() -> None:
    """macOS allows 256, and each kernel of a run needs dozens."""
    if sys.platform != "win32":
        import resource

        present, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= present < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, most) if most > 0 else OPEN_FILES, most))
