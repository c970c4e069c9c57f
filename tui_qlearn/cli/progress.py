"""What surrounds long work with no screen: quick imports, notices, progress and stopping."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy from numba.core import event

from tui_qlearn.cli.output import tell
from tui_qlearn.cli.progress_display import show_progress
lazy from tui_qlearn.experiments.parallel import Monitor


@contextmanager
def stoppable() -> Iterator[None]:
    """Inside this, a hang-up or a kill unwinds as ctrl+c does, which removes unfinished files."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup is respected
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        threads = threading.active_count()
        try:
            yield
            sys.stdout.flush()  # a closed pipe is met here, where typer keeps it quiet
        except KeyboardInterrupt:
            sys.stdout.flush()
            tell("Stopped.")
            if threading.active_count() > threads:
                # One is deep in the compiler or the solver, which cannot be shut down under it.
                os._exit(130)
            raise


def load_kernel() -> None:
    """Import numba with the garbage collector off, as it would only search what must stay."""
    if "numba" not in sys.modules:
        gc.disable()
        import tui_qlearn.experiments.runs  # noqa: F401

        gc.freeze()
        gc.enable()


@contextmanager
def watching(title: str) -> Iterator[Monitor]:
    """Mention a first compile, and show progress once the work proves long."""

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, _: object) -> None:
            if not self.given:
                self.given = True
                tell("Compiling for this machine. It takes a few seconds, the first time only.")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()), show_progress(title) as report_fraction:
        yield Monitor(report_fraction)
    gc.freeze()  # spares the interpreter a search of numba's objects on its way out
