"""Start a worker process. Light to import, since a command does this before anything else."""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

_SINGLE_THREADED = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")

head_start: "list[Popen[bytes] | Fork]" = []
"""A worker that was started before there was a pool, for the first pool to take over."""


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_early() -> None:
    """Have the converter load on another core while this one loads the rest. Call it before any thread starts."""
    if count_cores() > 1:
        head_start.append(Fork() if sys.platform == "linux" else launch("--warm"))


def launch(*flags: str) -> "Popen[bytes]":
    import subprocess

    return subprocess.Popen(
        # With -P, nothing is imported from the project's folder.
        [sys.executable, "-P", "-m", "webpith.system.workers", *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _SINGLE_THREADED | {"PYTHONPATH": os.pathsep.join(_import_path())},
        # Ctrl-C is for the parent to handle. Each system ignores the other's way of saying so.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


class Fork:
    """A worker without a second start of Python, with as much of `Popen` as the pool uses."""

    def __init__(self) -> None:
        (calls, to_child), (from_child, replies) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                os.setsid()
                os.environ.update(_SINGLE_THREADED)
                for number, descriptor in enumerate((calls, replies, os.open(os.devnull, os.O_WRONLY))):
                    os.dup2(descriptor, number)
                os.close(to_child)
                from .serve import serve

                serve(warm=True)
            finally:
                os._exit(1)
        os.close(calls)
        os.close(replies)
        self.stdin, self.stdout = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")
        self._status: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if self._status is None:
            os.kill(self._pid, 9)

    def _reap(self, flags: int) -> int | None:
        if self._status is None and (ended := os.waitpid(self._pid, flags))[0]:
            self._status = ended[1]
        return self._status


def _import_path() -> list[str]:
    """PYTHONPATH, and this package's own place if it is not an installed one."""
    package_root = __file__.rsplit(os.sep, 4)[0]
    given = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return given if package_root.endswith("-packages") else [*given, package_root]
