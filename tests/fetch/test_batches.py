import asyncio
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import documents
import pytest
from registries import zipped
from servers import Answer, article, redirect

from webpith import Web, WebpithError
from webpith.call import Call
from webpith.operations.fetch.options import FetchOptions
from webpith.tools.fetch import TOOL

SENTENCE = "explains in plain words how the relay deals with one more case."


def long_page(parts=30):
    sections = (f"<h2 id=s{n}>Topic {n}</h2><p>Part{n}x {SENTENCE}</p><pre>run {n}\nend</pre>" for n in range(parts))
    return article("Manual", *sections)


async def call_tool(web, **arguments):
    return await TOOL.run(web._runtime, FetchOptions(**arguments), Call(by_model=True))


async def test_a_batch_runs_together_and_keeps_its_order(web, site):
    together = threading.Barrier(4, timeout=20)
    site["*"] = lambda request: (together.wait(), article(request.path))[1]
    site["/gone"] = Answer("", 404)
    urls = [f"{site.url}/0", "not a url", f"{site.url}/gone", *(f"{site.url}/{n}" for n in (1, 2, 3, 0))]
    steps = []
    pages = await web.fetch(urls, progress=steps.append)
    assert [page.url for page in pages] == urls
    assert [page.error.code if page.error else page.title for page in pages] == [
        *("/0", "invalid_url", "not_found", "/1", "/2", "/3", "/0")
    ]
    assert steps[-1].done == steps[-1].total == 5


async def test_a_damaged_file_in_an_archive_spoils_no_other(web, site):
    body = zipped({"good.txt": "Whole.", "bad.txt": "Original."}).replace(b"Original.", b"Tampered.")
    url = site.add("/kit.zip", body)
    bad, good = await web.fetch([f"{url}#bad.txt", f"{url}#good.txt"])
    assert (bad.error.code, good.error, good.content) == ("conversion_failed", None, "Whole.")


async def test_one_deadline_covers_the_call(web, site):
    site["*"] = Answer("", delay=60)
    pages = await web.fetch([site.add("/quick", "hi"), *(f"{site.url}/{n}" for n in range(30))], timeout=1.5)
    assert pages[0].content == "hi" and {page.error.code for page in pages[1:]} == {"timeout"}
    assert len(site.requests) == 9


async def test_cancelling_keeps_what_is_done(web, site):
    cancel = asyncio.Event()
    urls = [site.add("/quick", article()), site.add("/slow", Answer("", delay=60))]
    pages = await web.fetch(urls, cancel=cancel, progress=lambda step: step.done and cancel.set())
    assert pages[0].status == 200 and pages[1].error.code == "cancelled"


async def test_a_cancelled_task_leaves_no_work(web, site):
    before = asyncio.all_tasks()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(web.fetch(site.add("/", Answer("", delay=60))), 0.2)
    assert asyncio.all_tasks() == before


@pytest.mark.parametrize("budget", [{"max_chars": 300}, {"max_tokens": 90}])
async def test_paging_gives_each_part_once_of_one_version(web, site, budget):
    url, offset, seen = site.add("/", long_page()), 0, ""
    while offset is not None:
        (page,) = await web.fetch(url, offset=offset, **budget)
        assert len(page.content) <= 360 and page.content.count("```") % 2 == 0
        assert page.next_offset is None or f"offset={page.next_offset}" in " ".join(page.notes)
        site["/"], offset, seen = article("Changed"), page.next_offset, seen + page.content
    assert re.findall(r"Part(\d+)x", seen) == [str(n) for n in range(30)]


async def test_a_page_without_sections_is_searched_for_the_name(web, site):
    url = site.add("/a.txt", "Boats lie in the harbour.\n\n" * 500 + "The quorum is three.")
    (page,) = await web.fetch(url, section="quorum")
    assert "is three" in page.content and len(page.content) < 1000 and "no sections" in page.notes[0]


async def test_parts_of_a_page(web, site):
    url = site.add("/", long_page())
    for pages in (await web.fetch(url + "#s7"), await web.fetch(url, section="topic 7")):
        assert re.findall(r"Part\d+", pages[0].content) == ["Part7"]
    assert "Part12x" in (await web.fetch(url, query="Part12x", max_chars=300))[0].content
    assert "Topic 29" in (await web.fetch(url, format="outline"))[0].content
    assert "No section" in (await web.fetch(url, section="zebra"))[0].notes[0]
    (stale,) = await web.fetch(url + "#/route")
    assert "Part29x" in stale.content and "names nothing" in stale.notes[0]
    chunks = json.loads((await web.fetch(url, format="chunks", chunk_tokens=100))[0].content)
    assert all(stale.content[chunk["start"] : chunk["end"]] in chunk["text"] for chunk in chunks) and len(chunks) > 5


async def test_diff(web, site):
    text = ["old"]

    def serve(request):
        if request.headers["If-None-Match"] == text[0]:
            return Answer("", 304)
        return Answer(article("Log", f"The {text[0]} relay {SENTENCE}"), headers={"ETag": text[0]})

    url = site.add("/", serve)
    assert "No earlier version" in (await web.fetch(url, format="diff"))[0].notes[0]
    assert "Unchanged" in (await web.fetch(url, format="diff"))[0].content
    assert site.requests[-1].headers["If-None-Match"] == "old"
    text[0] = "new"
    changes = (await web.fetch(url, format="diff"))[0].content
    assert re.search(r"^- ?The old", changes, re.M) and re.search(r"^\+ ?The new", changes, re.M)


async def test_compile(web, site):
    urls = [site.add(f"/{name}", article(name)) for name in ("Alpha", "Beta")]
    await web.fetch(urls, compile="all.md")
    text = Path("all.md").read_text(encoding="utf-8")
    assert all(url in text for url in urls) and text.count("five times") == 2
    with pytest.raises(WebpithError, match="overwrites nothing"):
        await web.fetch(urls, compile="all.md")


async def test_local_files_are_for_the_user_alone(web):
    Path("my page.html").write_text(article("Local"))
    (page,) = await web.fetch([Path("my page.html")])
    assert (page.title, page.via, page.id) == ("Local", "file", None)
    for name in ("my page.html", str(Path("my page.html").absolute()), Path("my page.html").absolute().as_uri()):
        assert "invalid_url" in (await call_tool(web, urls=[name])).text


async def test_a_tool_call_reads_sixteen_within_one_reply(web, site):
    site["*"] = long_page(120)
    reply = await call_tool(web, urls=[site.add("/short", article()), *(f"{site.url}/{n}" for n in range(19))])
    assert 15_000 < len(reply.text.encode()) < 20_000 and "five times" in reply.text
    assert "4 skipped" in reply.text and len(site.requests) == 16
    assert len((await call_tool(web, urls=[f"{site.url}/{n}" for n in range(3)], max_chars=12_000)).text) > 30_000


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_char": 1}, "max_chars"), ({"format": "pdf"}, "one of"), ({"concurrency": 17}, "16"), ({"offset": -1}, "0")],
)
async def test_wrong_options(web, options, message):
    with pytest.raises(WebpithError, match=f"invalid_argument.*{message}"):
        await web.fetch([], **options)


def test_a_script_needs_no_main_guard():
    Path("a.pdf").write_bytes(documents.pdf("Words in a worker"))
    Path("pypdfium2.py").write_text("raise SystemExit")  # a project's file must not shadow a library in the worker
    Path("script.py").write_text(
        "import asyncio, webpith\nprint('started')\n"
        "async def main():\n"
        "    async with webpith.Web() as web:\n"
        "        print((await web.fetch(['a.pdf']))[0].content)\n"
        "asyncio.run(main())\n"
    )
    output = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True).stdout
    assert output.count("started") == 1 and "Words in a worker" in output


async def test_a_diff_can_be_paged(web, site):
    url, offset, seen = site.add("/", long_page(8)), 0, ""
    await web.fetch(url)
    site["/"] = long_page(8).replace("plain", "other")
    while offset is not None:
        (page,) = await web.fetch(url, format="diff", offset=offset, max_chars=400)
        offset, seen = page.next_offset, seen + page.content
    assert seen.count("other words") == 8 and len(site.requests) == 2


@pytest.mark.parametrize("options", [{}, {"section": "没有" * 50}, {"query": "凭证"}])
async def test_long_addresses_and_titles_leave_room_for_pages(web, site, options):
    page = article("题" * 200, *(f"<h2>第{n}节</h2><p>{'上传凭证已过期。' * 12}</p>" for n in range(40)))
    site["*"] = lambda request: page if request.path.startswith("/to") else redirect("/to" + request.path)
    reply = await call_tool(web, urls=[f"{site.url}/{n}{'长' * 200}#{'无' * 80}" for n in range(20)], **options)
    assert len(reply.text.encode()) < 20_000 and "<untrusted-" in reply.text


def test_one_web_serves_several_event_loops_and_outlives_closing(site):
    site["*"], web = article(), Web(allow_hosts=[])
    web.allow("127.0.0.1")
    for _ in range(2):
        for _ in range(2):
            pages = asyncio.run(web.fetch([f"{site.url}/{n}" for n in range(6)]))
            assert [page.error for page in pages] == [None] * 6
        asyncio.run(web.close())
