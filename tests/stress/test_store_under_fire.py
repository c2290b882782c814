"""Four processes share a store while one is killed again and again. STRESS_SCALE=10 runs the long form."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from servers import Answer, article

from webpith import Web

SCALE = int(os.environ.get("STRESS_SCALE", 1))
WRITER = """
import asyncio, itertools, os, sys, webpith

async def main():
    async with webpith.Web() as web:
        for n in itertools.count():
            (page,) = await web.fetch(f"{sys.argv[1]}/{os.getpid()}-{n}")
            os.write(1, f"{page.id} {page.url}\\n".encode())
            await asyncio.sleep(float(sys.argv[2]))

asyncio.run(main())
"""


def start_writer(site, log, pause):
    with Path(log).open("wb") as output:
        return subprocess.Popen([sys.executable, "-c", WRITER, site.url, str(pause)], stdout=output)


@pytest.mark.timeout(120 * SCALE)
async def test_nothing_acknowledged_is_lost(site, home):
    site["*"] = lambda request: Answer(f"{request.path}\n" * 500, type="text/plain")
    chance, steady = random.Random(1), [start_writer(site, f"steady{n}.log", 0.02) for n in range(3)]
    try:
        for round_number in range(5 * SCALE):
            log = Path(f"victim{round_number}.log")
            with start_writer(site, log, 0) as victim:
                while not log.stat().st_size and victim.poll() is None:
                    time.sleep(0.01)
                time.sleep(chance.random() / 10)
                victim.kill()
        assert all(writer.poll() is None for writer in steady)
    finally:
        for writer in steady:
            writer.kill()
            writer.wait()
    acknowledged = [line.split() for log in Path().glob("*.log") for line in log.read_text().splitlines()]
    async with Web() as web:
        pages = await web.fetch([page_id for page_id, _ in acknowledged])
    for page, (_, url) in zip(pages, acknowledged, strict=True):
        assert page.content == Path(page.path).read_text() == f"{url.removeprefix(site.url)}\n" * 500
    with closing(sqlite3.connect(home / "store.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",) and len(pages) > 5


@pytest.mark.skipif(os.name == "nt", reason="a file size limit stands in for the full disk, and Windows has none")
def test_a_full_disk_gets_a_note_and_the_page(site):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); import webpith.__main__"
    command = [sys.executable, "-B", "-c", limit, "fetch", site.add("/", article())]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "five times" in done.stdout and "Free some disk space" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the small disk is a tmpfs in a mount namespace")
def test_pruning_frees_a_disk_that_is_really_full(site):
    """A size limit would not do: it lets SQLite open the store, which a full disk does not."""
    Path("disk").mkdir()
    in_namespace, mount = ["unshare", "--map-root-user", "--mount", "sh", "-ec"], "mount -t tmpfs -o size=4m tmpfs disk"
    if subprocess.run([*in_namespace, mount], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    site["*"] = lambda request: Answer(f"{request.path} in ordinary words.\n" * 2000, type="text/plain")
    script = f"""{mount}
        export WEBPITH_HOME="$PWD/disk/home"
        "$0" -m webpith fetch "$@" >/dev/null
        cat /dev/zero >disk/filler || echo filled
        "$0" -m webpith cache prune --all
        ls disk/home/pages"""
    urls = [f"{site.url}/{number}" for number in range(10)]
    done = subprocess.run([*in_namespace, script, sys.executable, *urls], capture_output=True, text=True)
    assert "Pruned 10. 0 pages are saved" in done.stderr
    assert (done.returncode, done.stdout) == (0, "filled\n")
