"""Spreading runs over threads. The kernel releases the GIL, so threads use every core."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock, Thread

from tui_qlearn.errors import Cancelled
from tui_qlearn.settings.declaration import Setting

JOBS = Setting("jobs", "integer", None, "Threads; by default, one for each core", 1, 1024)

_SECONDS_BETWEEN_REPORTS = 0.1
_SECONDS_TO_WIND_DOWN = 0.4


@dataclass(frozen=True)
class Monitor:
    """How a caller follows long work, and stops it."""

    progress: Callable[[float], None] | None = None
    """Called on the caller's own thread with the share done, ten times a second."""
    cancel: Event = field(default_factory=Event)
    """Set it from any thread, and the work raises Cancelled."""


class Worker:
    """What a task sees of its thread."""

    def __init__(self, stop: Event) -> None:
        self._stop = stop
        self.finished = 0
        self.share = 0.0

    def report(self, share: float) -> None:
        """Say how far the task has got. This is where it is stopped."""
        self.share = share
        if self._stop.is_set():
            raise Cancelled


def in_parallel(
    task: Callable[[int, Worker], None],
    count: int,
    jobs: int | None = None,
    monitor: Monitor | None = None,
) -> None:
    """Call `task` with each number below `count`, starting them in order."""
    monitor = monitor or Monitor()
    numbers, taking, stop = iter(range(count)), Lock(), Event()
    errors: list[BaseException] = []

    def work(worker: Worker) -> None:
        try:
            while not stop.is_set():
                with taking:
                    number = next(numbers, None)
                if number is None:
                    return
                task(number, worker)
                worker.finished, worker.share = worker.finished + 1, 0.0
        except BaseException as error:
            errors.append(error)
            stop.set()

    workers = [Worker(stop) for _ in range(min(count, threads_for(jobs)))]
    # Daemons, so that one that is busy solving a huge maze cannot hold up ctrl+c.
    threads = [Thread(target=work, args=(worker,), daemon=True) for worker in workers]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive() and not errors and not monitor.cancel.is_set():
                thread.join(_SECONDS_BETWEEN_REPORTS)
                if monitor.progress:
                    monitor.progress(sum(one.finished + one.share for one in workers) / count)
    finally:
        stop.set()
        deadline = time.monotonic() + _SECONDS_TO_WIND_DOWN
        for thread in filter(Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))
    if monitor.cancel.is_set():
        raise Cancelled
    if errors:
        raise errors[0]


def threads_for(jobs: int | None) -> int:
    if jobs is not None:
        return int(JOBS.parse(jobs))
    return min(os.process_cpu_count() or 1, int(JOBS.high))
