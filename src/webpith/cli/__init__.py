"""The command line. Loading takes most of a short command's time, so the order of things here matters."""

import gc
import io
import os
import sys
from contextlib import suppress


def main() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started the command
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123
    gc.set_threshold(100_000)  # loading makes many objects and no garbage
    # The model's matrices are small: starting a BLAS thread for each core costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] in (["fetch"], ["pull"]):
        from webpith.system.workers.launch import start_early

        start_early()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    from .commands import webpith

    try:
        webpith(prog_name="webpith", windows_expand_args=False)  # `--exclude "*.pdf"` is a pattern, not files
    except SystemExit as leaving:
        # The command has closed all that it opened. Taking the interpreter apart would only cost time.
        with suppress(OSError, ValueError):
            sys.stderr.flush()
            sys.stdout.flush()
            os._exit(int(leaving.code or 0))
        raise
