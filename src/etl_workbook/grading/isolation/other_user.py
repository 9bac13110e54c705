"""A room for root in a container that has no namespaces: a user id of the submission's own."""

import contextlib
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

IDS = range(40_000, 60_000, 2)  # the next one is its marker's
OPEN_TO_ALL = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"]


def unused_id() -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    import pwd

    taken = {account.pw_uid for account in pwd.getpwall()}
    taken |= {process.info["uids"].real for process in psutil.process_iter(["uids"]) if process.info["uids"]}
    return secrets.choice([one for one in IDS if one not in taken and one + 1 not in taken])


def has_network() -> bool:
    return any(card.isup and "loopback" not in card.flags for card in psutil.net_if_stats().values())


def is_open_to_others(path: Path) -> bool:
    """A file that does not exist yet is as open as its folder."""
    places = [place for place in [path.resolve(), *path.resolve().parents] if place.exists()]
    return all(place.stat().st_mode & (stat.S_IXOTH if place.is_dir() else stat.S_IROTH) for place in places)


def belongings(user: int) -> list[Path]:
    """What the user has made where anybody may write."""
    found = []
    for folder in {*OPEN_TO_ALL, tempfile.gettempdir()}:
        for path in Path(folder).glob("*"):
            with contextlib.suppress(OSError):
                found += [path] if path.lstat().st_uid == user else []
    return found


def megabytes_stored(user: int, own_folder: Path) -> float:
    if sys.platform == "win32":
        raise NotImplementedError
    paths = [str(path) for path in [own_folder, *belongings(user)]]
    walks = [os.walk(path) for path in paths if not os.path.islink(path)]
    total = 0
    for path in paths + [os.path.join(folder, name) for walk in walks for folder, _, names in walk for name in names]:
        with contextlib.suppress(OSError):
            total += os.lstat(path).st_blocks * 512
    return total / 1e6


@contextlib.contextmanager
def owner_of(folder: Path) -> Iterator[int]:
    user = unused_id()
    shutil.chown(folder, user, user)
    try:
        yield user
    finally:
        for path in belongings(user):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
