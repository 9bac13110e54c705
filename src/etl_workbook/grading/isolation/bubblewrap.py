"""A room made by bubblewrap: its own network and processes, a disk in memory, and only the programs to read."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from etl_workbook import paths, processes
from etl_workbook.grading.isolation.other_user import unused_id
from etl_workbook.grading.isolation.room import DISK_MB, Room

SYSTEM = ["usr", "bin", "sbin", "lib*", "nix/store", "sys/devices/system/cpu"]
SETTINGS = ["alternatives", "fonts", "java*", "ld.so.*", "localtime", "mime.types", "os-release", "ssl/certs"]
FOLDER, SHARED = Path("/tmp/submission"), Path("/run/workbook")
SHARED_MEMORY_MB = 200
PORT = 5432
STUDENT = 1000  # the user id inside, where we are not root


class Unusable(Exception):
    pass


def programs(others: list[Path]) -> list[Path]:
    """The folders of the system's programs, and of this Python with its libraries."""
    system = [path for pattern in [*SYSTEM, *(f"etc/{name}" for name in SETTINGS)] for path in Path("/").glob(pattern)]
    python = [Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parent, paths.PACKAGE, paths.DATA]
    found = {path for path in [*system, *python, *others] if path.exists()}
    found -= {Path("/tmp"), Path.home() / ".local", Path.home(), *Path.home().parents}  # these hold more than programs
    return sorted(path for path in found if not found.intersection(path.parents))


def view(visible: list[Path], private: list[Path], copies: Mapping[Path, Path], shared: Path) -> list[str]:
    """bubblewrap's options for what is seen. `copies` gives the folder that is shown at each of some other places."""
    # A folder of the submission's could be renamed, and another put in its place, with all that is mounted below it.
    fixed = {Path(*path.parts[:3]) for path in [*visible, *copies] if Path("/tmp") in path.parents[1:]}
    options: list[object] = ["--proc", "/proc", "--dev", "/dev"]
    for folder, megabytes in {"/tmp": DISK_MB, "/dev/shm": SHARED_MEMORY_MB}.items():
        options += ["--perms", "1777", "--size", megabytes * 10**6, "--tmpfs", folder]
    options += ["--perms", "0777", "--dir", FOLDER, *(word for folder in fixed for word in ("--tmpfs", folder))]
    options += [word for path in visible for word in _show(path, path)]
    for place in _places_of(private, visible):
        if place.is_dir():
            options += ["--tmpfs", place]
            fixed.add(place)
        else:
            options += ["--ro-bind", os.devnull, place]
    for place, copy in {**copies, SHARED: shared}.items():
        options += _show(copy, place)
    options += [word for folder in [*fixed, "/dev", "/"] for word in ("--remount-ro", folder)]
    return list(map(str, options))


def _show(source: Path, place: Path) -> list[object]:
    """The folders above it are made first, or they would be closed to other users."""
    return ["--perms", "0755", "--dir", place.parent, "--ro-bind", source, place]


def _places_of(private: list[Path], visible: list[Path]) -> set[Path]:
    """Where each would show, if it lies among the programs: in /usr/src, say, or inside the installed package."""
    real = {path.resolve() for path in private if path.exists()}
    outermost = [path for path in real if not real.intersection(path.parents)]
    pairs = [(path, folder) for path in outermost for folder in visible if path.is_relative_to(folder.resolve())]
    return {folder / path.relative_to(folder.resolve()) for path, folder in pairs}


@contextlib.contextmanager
def room(options: list[str]) -> Iterator[Room]:
    """Every process in it ends with the block, or with this process."""
    bwrap = shutil.which("bwrap")
    if sys.platform != "linux" or not bwrap:
        raise Unusable("bubblewrap is not installed")
    user = unused_id() if os.geteuid() == 0 else 0
    command = [bwrap, "--die-with-parent", "--new-session", "--hostname", "localhost"]
    command += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts")]
    command += ["--cap-drop", "ALL"] if user else ["--unshare-user", "--uid", str(STUDENT), "--gid", str(STUDENT)]
    texts = {
        "passwd": f"student:x:{user or STUDENT}:{user or STUDENT}::{FOLDER}:/bin/sh\n",
        "group": f"student:x:{user or STUDENT}:\n",
        "hosts": "127.0.0.1 localhost\n",
    }
    files = {name: _file_holding(text) for name, text in texts.items()}
    command += ["--dir", "/etc"]
    command += [word for name, fd in files.items() for word in ("--perms", "0444", "--file", str(fd), f"/etc/{name}")]
    told, telling = os.pipe()
    unseen = _file_holding("".join(f"{option}\0" for option in options))  # a command line can be read from inside
    command += ["--info-fd", str(telling), "--args", str(unseen), "/bin/sh", "-c", "echo; read line"]
    pipe, theirs = subprocess.PIPE, [telling, unseen, *files.values()]
    with (
        subprocess.Popen(
            command, env={}, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=theirs, **processes.DETACHED
        ) as holder,
        open(told, "rb") as information,
    ):
        for fd in theirs:
            os.close(fd)
        try:
            if not (holder.stdout and holder.stdout.readline()):
                raise Unusable(holder.communicate()[1].decode(errors="replace").strip())
            yield Room(FOLDER, SHARED, PORT, json.load(information)["child-pid"], user)
        finally:
            holder.kill()


def _file_holding(text: str) -> int:
    if sys.platform != "linux":
        raise NotImplementedError
    file = os.memfd_create("text")
    os.pwrite(file, os.fsencode(text), 0)
    return file
