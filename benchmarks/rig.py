"""What the benchmarks share: Debian's documentation on loopback, an empty store, and the tests' servers."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

DOCS = Path("/usr/share/doc")
PYTHON_DOCS = DOCS / "python3.11/html"

_SERVER = """
import functools, http.server, sys, time

class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(float(sys.argv[2]))
        super().do_GET()

http.server.ThreadingHTTPServer.request_queue_size = 256
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
"""


@contextmanager
def serve_folder(folder, latency=0.0):
    """Serve a folder from a process of its own, so that it takes none of the client's interpreter time."""
    command = [sys.executable, "-c", _SERVER, str(folder), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def environment(**variables):
    """An empty store that may read loopback, and none of the user's proxies or keys. Yields the store's folder."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home:
        for name in before:
            if re.search(r"^WEBPITH_|_PROXY$|_API_KEY$", name, re.I):
                del os.environ[name]
        os.environ.update(WEBPITH_HOME=home, WEBPITH_ALLOW_HOSTS="127.0.0.1", WEBPITH_CRAWL_RATE="0", **variables)
        try:
            yield Path(home)
        finally:
            os.environ.clear()
            os.environ.update(before)


def program(name):
    """A command installed beside this interpreter."""
    return str(Path(sys.executable).with_name(name))


def peak_memory(command):
    """The most megabytes that the command and its workers hold at once, sampled every 10 ms; seconds; the output."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.01)
        assert process.returncode == 0, command
        output.seek(0)
        return peak / 1e6, time.perf_counter() - started, output.read().decode()
