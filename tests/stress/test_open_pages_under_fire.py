"""Open pages under cancellations, scripts that never yield, and killed browsers. STRESS_SCALE=10 is the long form."""

import asyncio
import gc
import os
import random
from contextlib import suppress

import psutil
import pytest
from servers import Answer

from webpith import Web
from webpith.operations.use.open_pages import MAX_OPEN_PAGES

ROUNDS = 4 * int(os.environ.get("STRESS_SCALE", 1))
MOST_BYTES = 1500 * 2**20
EXPECTED = {"timeout", "cancelled", "browser_error", "invalid_argument", "step_failed", "broken_reply", "connect_error"}
PAGE = """<p id=count>0</p><button onclick="count.textContent++">Add</button>
<button onclick="fetch('/slow')">Stall</button><button onclick="for (;;);">Spin</button>"""


def browser_processes(earlier, sign):
    found = []
    for process in set(psutil.Process().children(recursive=True)) - earlier:
        with suppress(psutil.Error):
            found += [process] if sign in " ".join(process.cmdline()) else []
    return found


async def test_every_call_ends_and_nothing_is_left(site, caplog):
    chance, earlier, ids = random.Random(7), set(psutil.Process().children(recursive=True)), []
    url = site.add("/", PAGE)
    site["/slow"] = Answer("", delay=60)

    async def call(label):
        cancel = asyncio.Event()
        target = chance.choice([url, *ids[-3:]])
        task = asyncio.create_task(web.use(target, steps=[f"click {label}"], timeout=2, cancel=cancel))
        stop = chance.choice([task.cancel, cancel.set, None])
        if stop:
            asyncio.get_running_loop().call_later(chance.random() * 0.6, stop)
        with suppress(asyncio.CancelledError):
            page = await task
            assert not page.error or page.error.code in EXPECTED, page.error
            ids.extend([page.id] if page.id else [])

    async def crash(sign):
        await asyncio.sleep(chance.random())
        for process in browser_processes(earlier, sign):
            with suppress(psutil.Error):
                process.kill()

    async def renderers_fall_to(most):
        async with asyncio.timeout(15):
            while len(browser_processes(earlier, "--type=renderer")) > most:
                await asyncio.sleep(0.1)

    async with asyncio.timeout(40 * ROUNDS), Web() as web:
        if not web._runtime.browser.available():
            pytest.skip(web._runtime.browser.describe())
        for number in range(ROUNDS):
            victim = ["nobody", "--type=renderer", "--remote-debugging-pipe", "run-driver"][number % 4]
            await asyncio.gather(*map(call, ["Add", "Add", "Stall", "Spin"]), crash(victim))
            page = await web.use(url, steps=["click Add"] * 2)
            assert page.content == "2", page
            ids.append(page.id)
            used = 0
            for process in browser_processes(earlier, ""):
                with suppress(psutil.Error):
                    used += process.memory_full_info().uss
            assert used < MOST_BYTES
        spinning = await web.use(ids[-1], steps=["click Spin"], timeout=2)
        assert spinning.error.code == "timeout" and "No page is open" in (await web.use(ids[-1])).error.message
        pages = [await web.use(url) for _ in range(MAX_OPEN_PAGES + 1)]
        assert [bool((await web.use(page.id)).error) for page in pages] == [True] + [False] * MAX_OPEN_PAGES
        await renderers_fall_to(MAX_OPEN_PAGES + 1)  # one more is the tab that stands ready
        family = browser_processes(earlier, "--type=")
    family += browser_processes(earlier, "--remote-debugging-pipe") + browser_processes(earlier, "run-driver")
    alive = psutil.wait_procs(family, timeout=10)[1]
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    gc.collect()
    assert "Task exception" not in caplog.text
