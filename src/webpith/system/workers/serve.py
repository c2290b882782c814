"""The life of a worker process: run pickled calls from standard input until that closes."""

import gc
import os
import pickle
import queue
import threading
from typing import NoReturn

from .protocol import HEADER, frame


def serve(*, warm: bool) -> NoReturn:
    """`warm` loads the HTML converter before the first call asks for it."""
    gc.set_threshold(100_000)  # loading and converting make many objects and few cycles
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, loading a library can touch standard input, and would wait for the thread that reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a library that prints must not corrupt the replies
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while len(header := calls.read(HEADER.size)) == HEADER.size:
            jobs.put(calls.read(*HEADER.unpack(header)))
        os._exit(0)  # the parent is gone, however it went: stop even in the middle of a job

    threading.Thread(target=listen, daemon=True).start()
    if warm:
        from webpith.content.html import warm_up

        warm_up()
    while True:
        job = jobs.get()
        try:
            function, arguments = pickle.loads(job)
            reply = frame((function(*arguments), None))
        except Exception as error:
            import traceback

            error.add_note("In a worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
            reply = frame((None, error))
        replies.write(reply)
        replies.flush()
        job = reply = b""
