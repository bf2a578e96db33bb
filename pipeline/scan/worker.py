"""The program that each local worker runs: pickled jobs on standard input, results on standard output."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print, so the results leave by a private copy of standard output.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        """The pipe closes however the parent dies, so no worker outlives it."""
        try:
            while True:
                inbox.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    def send(kind: str, value: Any) -> None:
        results.write(pickle.dumps((kind, value)))
        results.flush()

    def ask(question: Any) -> Any:
        send("ask", question)
        return inbox.get()

    def reply(work: Callable[..., Any], *arguments: Any) -> None:
        try:
            send("result", work(*arguments))
        except Exception as error:
            error.add_note(traceback.format_exc())
            send("error", error)

    with suppress(Exception):  # The task imports these too, and reports any failure.
        for module in sys.argv[1:]:
            import_module(module)
    task, timeout = pickle.load(sys.stdin.buffer)
    # On Windows, loading a library blocks while another thread reads standard input.
    reply(task.start)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        job = inbox.get()
        # For an orphan whose decoder hangs holding the interpreter lock, where `listen` cannot run.
        faulthandler.dump_traceback_later(2 * timeout, exit=True)
        reply(task, job, ask)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
