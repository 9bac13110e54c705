"""Make sure that Ctrl-C, or a request to end, always ends a command, and through every `finally`.

Python drops an exception that is raised in a `__del__` or a callback, and an import runs many of those. Libraries also
catch what is raised while they load. So a signal that comes at such a moment is sent again a little later.
"""

import signal
import sys
import threading
import time
import traceback
from types import FrameType

ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
LONGEST_IMPORT = 3  # seconds for which a signal waits

_waiting: dict[int, float] = {}  # each signal that is to be sent again, and when it first came


def listen() -> None:
    for number in (signal.SIGINT, *ENDINGS):
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _on_signal)
    sys.unraisablehook = _on_dropped_exception


def leave_if_asked() -> None:
    """For a command that would otherwise go on before its signal has come again."""
    for number in list(_waiting):
        _leave(number)


def _on_signal(number: int, frame: FrameType | None) -> None:
    is_importing = any("importlib._bootstrap" in one.f_code.co_filename for one, _ in traceback.walk_stack(frame))
    if is_importing and time.monotonic() - _waiting.setdefault(number, time.monotonic()) < LONGEST_IMPORT:
        _send_again(number)
    else:
        _leave(number)


def _leave(number: int) -> None:
    _waiting.clear()
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    for ending in ENDINGS:
        signal.signal(ending, lambda *_: None)  # a closing terminal sends several, and the next would cut this short
    sys.exit(128 + number)


def _on_dropped_exception(dropped: "sys.UnraisableHookArgs") -> None:
    if isinstance(dropped.exc_value, KeyboardInterrupt | SystemExit):
        _waiting[signal.SIGINT] = time.monotonic()
        _send_again(signal.SIGINT)
    else:
        sys.__unraisablehook__(dropped)


def _send_again(number: int) -> None:
    def send() -> None:
        if number not in _waiting:
            return
        if sys.platform == "win32":
            signal.raise_signal(number)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, number)  # which also ends a wait there

    threading.Timer(0.01, send).start()
