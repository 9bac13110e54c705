"""Where one submission runs, and how a process that is already warm moves in, as `nsenter` would."""

import ctypes
import os
import sys
from dataclasses import dataclass
from pathlib import Path

DISK_MB = 1000
MOST_PROCESSES = 1000  # threads count too
NS_GET_USERNS = 0xB701
PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS = 4, 38
CAPABILITY_VERSION = 0x20080522


@dataclass(frozen=True)
class Room:
    folder: Path  # the submission's own, as it is called inside
    shared: Path  # what every submission may read
    port: int  # for its PostgreSQL
    holder: int = 0  # the process whose namespaces are joined
    user: int = 0  # the user id that root changes to

    def join(self, with_processes: bool) -> None:
        """A process that joins without `with_processes` shares the files and ports, but cannot be seen or signalled."""
        if sys.platform != "linux" or not self.holder:
            return
        import fcntl

        kinds = ["mnt", "net", "ipc", "uts", *(["pid"] if with_processes else [])]
        spaces = [os.open(f"/proc/{self.holder}/ns/{kind}", os.O_RDONLY) for kind in kinds]
        if not self.user:  # bubblewrap makes two user namespaces: one that owns the others, and one with no rights
            owner = fcntl.ioctl(spaces[0], NS_GET_USERNS)
            spaces = [owner, *spaces, os.open(f"/proc/{self.holder}/ns/user", os.O_RDONLY)]
        for space in spaces:
            _call("setns", space, 0)
            os.close(space)

    def give_up_rights(self, is_marker: bool = False) -> None:
        if sys.platform != "linux" or not (self.holder or self.user):
            return
        import resource

        limits = {
            resource.RLIMIT_NPROC: MOST_PROCESSES,
            resource.RLIMIT_FSIZE: DISK_MB * 10**6,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            present = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (limit if present == resource.RLIM_INFINITY else min(limit, present),) * 2)
        _call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.user:
            # The marker shares the student's files. With another real id, it is out of reach of their signals.
            real = self.user + is_marker
            os.setgroups([])
            os.setresgid(self.user, self.user, self.user)
            os.setresuid(real, self.user, real)
        _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
        if not is_marker:
            _call("prctl", PR_SET_DUMPABLE, 1, 0, 0, 0)  # or its own folder in /proc would belong to root


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
