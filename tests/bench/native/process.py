"""Runs one program, and measures its time and its memory."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

WATCH_SECONDS = 0.1
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Failed(Exception):
    """A benchmark cannot give its figures."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    core_seconds: float
    peak_mb: int
    stdout: str
    stopped: bool


def run(
    command: Sequence[object],
    variables: Mapping[str, str] | None = None,
    until: Callable[[float], bool] | None = None,
    stdin: Path | None = None,
) -> Finished:
    """Stops the program once `until`, which is given the seconds so far, is true."""
    words = [str(word) for word in command]
    with (
        open(stdin or os.devnull, "rb") as given,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        start = time.perf_counter()
        environment = {**os.environ, **(variables or {})}
        child = subprocess.Popen(words, stdin=given, stdout=stdout, stderr=stderr, env=environment)
        ended, stopped = threading.Event(), threading.Event()

        def watch() -> None:
            while until and not ended.wait(WATCH_SECONDS):
                if until(time.perf_counter() - start):
                    stopped.set()
                    os.kill(child.pid, signal.SIGKILL)
                    return

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            # Not reaped yet, so that its id is no other process's while the watcher has it.
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            seconds = time.perf_counter() - start
        finally:
            ended.set()
            watcher.join()
            os.kill(child.pid, signal.SIGKILL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode != 0 and not stopped.is_set():
            said = stderr.read().decode(errors="replace")[-2000:].strip()
            raise Failed(f"`{' '.join(words)[:300]}` ended with {child.returncode}:\n{said}")
        peak_mb = round(usage.ru_maxrss * MAXRSS_BYTES / 1e6)
        core_seconds = usage.ru_utime + usage.ru_stime
        return Finished(seconds, core_seconds, peak_mb, stdout.read().decode(), stopped.is_set())
