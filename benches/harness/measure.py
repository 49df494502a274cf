"""Runs one command under a time limit, and takes its wall time and peak memory."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

REPEAT_BELOW_SECONDS = 0.5
REPEATS = 3


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    exit_code: int | None
    """None if the time limit ended it."""
    output: str


def run_once(command: list[str], folder: Path, limit: float) -> Run:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        timer = threading.Timer(limit, os.kill, [process.pid, signal.SIGKILL])
        timer.start()
        try:
            # The process is not reaped yet, so the timer cannot hit another that gets its number.
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            seconds = time.perf_counter() - start
        finally:
            timer.cancel()
            timer.join()
            os.kill(process.pid, signal.SIGKILL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    was_cut = process.returncode == -signal.SIGKILL and seconds >= limit
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes, None if was_cut else process.returncode, output)


def run(command: list[str], folder: Path, limit: float) -> Run:
    """One run or, if that is short enough for noise to matter, the median of several."""
    runs = [run_once(command, folder, limit)]
    if runs[0].seconds < REPEAT_BELOW_SECONDS:
        runs += [run_once(command, folder, limit) for _ in range(REPEATS - 1)]
    return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]
