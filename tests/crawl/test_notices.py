"""A site that fails with status 200 must not cost the folder its pages, and real changes must still land."""

import asyncio
import itertools
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from servers import Answer, redirect, run_command

from webpith import WebpithError

WORDS = [first + rest for first in "bdfgklmnprst" for rest in ("ald", "ent", "irk", "omp", "ound", "ash", "elm")]
CHROME = "<p>Quillrun is made by volunteers. Ask in the forum, or report a fault in the tracker. " * 4 + "</p>"


def prose(seed, count=90):
    return " ".join(random.Random(seed).choices(WORDS, k=count))


def html(title, text, links=(), chrome=""):
    menu = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    return f"<!doctype html><title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p>{chrome}</main>"


def publish(site, count=5, chrome=""):
    names = [f"/docs/{word}" for word in WORDS[:count]]
    site["/docs/"] = html("Quillrun", prose("front"), names, chrome)
    for name in names:
        site[name] = html(name[6:].title(), prose(name), (), chrome)
    return ["/docs/", *names]


def noticed(report, site):
    return {failed.url.removeprefix(site.url) for failed in report.failures if failed.error.code == "site_notice"}


@pytest.fixture
def pull(site, web):
    return lambda **options: web.pull(site.url + "/docs/", out="out", **options)


def token():
    return os.urandom(6).hex()


NOTICES = {
    "id": lambda request: html("Hetki", f"Palvelu on poissa käytöstä juuri nyt. Tunnus {token()}"),
    "echo": lambda request: html(f"Oops {request.path}", f"We could not serve {request.url} at 12:{token()}."),
    "cjk": lambda request: html("お知らせ", f"現在サービスを停止しております。番号 {token()}"),
    "chrome": lambda request: html("Hold on", f"The servers are having a rest. {token()}", (), CHROME),
    "own title": lambda request: html(request.path[6:].title() or "Quillrun", "Down for maintenance.", (), CHROME),
    "own title, id": lambda request: html(request.path[6:].title() or "Quillrun", f"Przerwa. {token()}", (), CHROME),
    "redirect": lambda request: redirect(f"/docs/gate?next={request.path}"),
    "redirect away": lambda request: redirect("/gate"),
}


@pytest.mark.parametrize("kind", NOTICES)
async def test_a_notice_changes_no_file_however_often_it_is_seen(site, pull, files, kind):
    paths = publish(site, 3, CHROME)
    await pull()
    before = files()
    site["/gate"] = site["/docs/gate"] = lambda request: html("Members", f"Who goes there? {token()}", ["/docs/terms"])
    site["/docs/terms"] = html("Terms", prose("terms"))
    for share in (paths[1:2], paths[2:], paths):
        for path in share:
            site[path] = NOTICES[kind]
        for _ in range(3):
            report = await pull()
            assert files() == before and not report.succeeded and noticed(report, site) >= set(share)
        publish(site, 3, CHROME)
        report = await pull()
        assert report.succeeded and report.unchanged == 4 and files() == before


async def test_a_long_notice_or_the_front_page_in_place_of_pages_is_refused(site, pull, files):
    paths = publish(site)
    await pull()
    before = files()
    site[paths[1]] = site[paths[2]] = lambda request: html("Conditions", prose("long", 600) + token())
    site[paths[3]] = redirect("/docs/")
    assert noticed(await pull(), site) == set(paths[1:4]) and files() == before


async def test_a_lone_notice_is_found_if_it_is_long_or_its_page_was_tiny(site, pull, files):
    paths = publish(site, 4)
    site[paths[3]] = site[paths[4]] = lambda request: html(request.path[6:].title(), prose(request.path, 10))
    await pull()
    before = files()
    for path, notice in (
        (paths[1], html("Maintenance", prose("long", 200))),
        (paths[2], html("Hetki", f"{prose('other', 200)} 7f3a9c2e41d0")),
        (paths[3], html(paths[3][6:].title(), "Sivusto on huollossa.")),
        (paths[4], html(paths[4][6:].title(), "Palvelu on poissa käytöstä juuri nyt. Tunnus 7f3a9c2e41d0")),
    ):
        site[path] = notice
    assert noticed(await pull(), site) == set(paths[1:]) and files() == before


APOLOGY = (
    "Since early this morning our hosting provider has had trouble in one of its data centres, and our engineers are "
    "moving everything to another region. None of your projects or files were harmed. Updates are posted every hour. "
) * 6


@pytest.mark.parametrize(
    ("title", "menu", "lands"),
    [("A word from us", ["/docs/"], False), ("A word from us", ["/docs/", "/docs/bent"], True), ("Bald", [], True)],
)
async def test_a_lone_long_text_is_withheld_if_title_subject_and_menu_all_went(site, pull, files, title, menu, lands):
    publish(site)
    await pull()
    site["/docs/bald"] = html(title, APOLOGY, menu)
    assert ((await pull()).succeeded, "engineers" in files()["bald.md"]) == (lands, lands)
    assert [await pull(), await pull()][-1].succeeded and "engineers" in files()["bald.md"]


@pytest.mark.parametrize("text", ["Przerwa techniczna.", "Down for maintenance. {}"])
async def test_a_notice_is_found_inside_a_frame_that_only_its_section_has(site, pull, files, text):
    paths, frame = publish(site, 7), f"<p>{prose('frame', 150)}</p>"
    for path in (paths[1], paths[3]):
        site[path] = html(path[6:].title(), prose(path), (), frame)
    await pull()
    before = files()
    site[paths[1]] = site[paths[3]] = lambda request: html("Uwaga", text.format(token()), (), frame)
    assert noticed(await pull(), site) == {paths[1], paths[3]} and files() == before


async def test_a_front_page_notice_explains_the_404s_behind_it(site, pull, files):
    publish(site)
    await pull()
    before = files()
    site.routes.clear()
    site["/docs/"] = html("Hetki", "Palaamme pian.")
    for _ in range(4):
        assert noticed(await pull(), site) == {"/docs/"} and files() == before


async def test_real_changes_land_beside_a_notice(site, web, pull, files):
    paths = publish(site, 8)
    await pull()
    site["/docs/"] = html("Quillrun", prose("front"), [*paths[1:7], "/docs/new"])
    site[paths[1]] = html("Bald", prose("rewritten") + " numbat")
    site[paths[2]] = Answer(status=404)
    site[paths[3]], site["/docs/moved"] = redirect("/docs/moved"), site.routes[paths[3]]
    site[paths[4]] = site[paths[5]] = html("Slow down", "You ask too often, wombat.")
    site["/docs/new"] = html("New", prose("new"))
    report = await pull()
    assert [len(urls) for urls in (report.added, report.changed, report.removed)] == [2, 1, 2]
    assert noticed(report, site) == set(paths[4:6]) and not any("wombat" in text for text in files().values())
    assert "numbat" in (await web.query("numbat")).results[0].text
    assert not any("wombat" in found.text for found in (await web.query("wombat")).results)


@pytest.mark.parametrize(
    "change",
    [
        lambda name, text: html(f"Quillrun 2: {name}", text, (), CHROME),
        lambda name, text: html("Quillrun", text),
        lambda name, text: html(name, f"{text} Down for maintenance on Sunday."),
        lambda name, text: html(f"About {name[::-1]}", prose(f"new {name}")),
        lambda name, text: html(name, text[: len(text) // 5]),
    ],
    ids=["redesign", "one title", "banner", "rewrite", "abridged"],
)
async def test_a_change_to_every_page_lands(site, pull, change):
    paths = publish(site)
    await pull()
    for path in paths[1:]:
        site[path] = change(path[6:].title(), prose(path))
    report = await pull()
    assert report.succeeded and len(report.changed) == 5


async def test_removed_and_merged_pages_go(site, pull, files):
    paths = publish(site, 7)
    await pull()
    site["/docs/"] = html("Quillrun", prose("front"), paths[1:4])
    site[paths[1]] = html("All three", " ".join(map(prose, paths[1:4])))
    site[paths[2]] = site[paths[3]] = redirect(paths[1])
    site[paths[4]] = site[paths[5]] = redirect("/docs/")
    site[paths[6]] = site[paths[7]] = html("Lost", "There is nothing here.")
    assert len((await pull()).removed) == 4
    report = await pull()
    assert report.succeeded and list(files()) == ["bald.md", "index.md"]


@pytest.mark.parametrize(("title", "pulls"), [("Bald", 2), ("Withdrawn", 3)])
async def test_a_page_that_truly_shrank_is_accepted_in_the_end(site, pull, files, title, pulls):
    publish(site)
    await pull()
    site["/docs/bald"] = html(title, "This feature was dropped in version 3.")
    assert [(await pull()).succeeded for _ in range(pulls)] == [False] * (pulls - 1) + [True]
    assert "dropped" in files()["bald.md"]


async def test_pages_that_shrank_alike_are_accepted_only_if_each_has_its_own_words(site, pull):
    paths = publish(site, 4)
    await pull()
    for number, path in enumerate(paths[1:3]):
        site[path] = html(path[6:].title(), f"This is now part of the handbook, in chapter {number}.")
    for path in paths[3:]:
        site[path] = html(path[6:].title(), f"Strona {path[6:].title()} ({path}) ma teraz przerwę.")
    reports = [await pull() for _ in range(3)]
    assert [noticed(report, site) for report in reports] == [set(paths[1:]), set(paths[1:]), set(paths[3:])]


async def test_a_new_selector_may_shrink_pages(site, pull, files):
    site["/docs/"] = html("Quillrun", f"{prose(1)} <code>retry(times)</code>")
    await pull()
    assert (await pull(selector="code")).succeeded and prose(1) not in files()["index.md"]


async def test_a_notices_validator_does_not_hide_the_pages_return(site, pull):
    publish(site, 1)
    await pull()
    site["/docs/bald"] = Answer(html("Hetki", "Palaamme pian."), headers={"ETag": '"same"'})
    await pull()
    page = html("Bald", prose("/docs/bald"))
    site["/docs/bald"] = lambda request: Answer(status=304) if request.headers["if-none-match"] else page
    assert (await pull()).succeeded


async def test_a_first_pull_saves_no_notice_but_pages_about_errors(site, pull, files):
    paths = publish(site, 6)
    for path in paths[1:4]:
        site[path] = lambda request: html("Slow down", f"Too many requests. Reference {token()}")
    for path, status in zip(paths[4:], (429, 502, 503), strict=True):
        site[path] = html(f"Error {status}", "The server is busy. Try again later.")
    report = await pull()
    assert noticed(report, site) == set(paths[1:4]) and len(files()) == 4


async def test_dead_links_that_answer_200_are_only_dead_links(site, pull, files):
    for path in publish(site)[3:]:
        site[path] = html("404 - Not found", "")
    report = await pull()
    assert report.succeeded and len(report.failures) == len(files()) == 3


async def test_a_clone_without_its_state_is_protected_too(site, pull, files):
    publish(site)
    await pull()
    shutil.rmtree("out/.webpith")
    before = files()
    site.routes.clear()
    site["*"] = NOTICES["id"]
    for _ in range(2):
        assert not (await pull()).succeeded and files() == before


async def test_what_a_pull_replaced_or_removed_is_put_back(site, web, pull, files):
    paths = publish(site)
    site[paths[1]] = html("Bald", f'{prose(1)} quokka <a href="{paths[2]}">next</a>')
    await pull()
    first = files(index=True)
    for path in paths[1:]:
        site[path] = html("Closed", "Gone fishing.")
    report = await pull(accept=True)
    assert (len(report.changed), len(report.removed), report.succeeded) == (1, 4, True)
    second = files(index=True)
    site["/docs/"] = html("Quillrun", prose("front") + " More.", paths)
    await pull()
    await pull()

    assert (await pull(restore=True)).restored == [site.url + "/docs/"] and files(index=True) == second
    done = run_command("pull", "--restore", "--out", "out")
    assert (done.returncode, done.stdout[:16]) == (0, "5 pages put back") and files(index=True) == first
    assert "quokka" in (await web.query("quokka")).results[0].text
    with pytest.raises(WebpithError, match="No pull has replaced"):
        await pull(restore=True)


async def test_an_unfinished_update_leaves_the_folder_as_it_was(site, pull, files):
    paths = publish(site)
    await pull()
    before = files()
    site[paths[1]], site[paths[5]] = html("Bald", prose("new")), Answer(html("Bound", prose(2)), delay=60)
    cancel = asyncio.Event()
    report = await pull(cancel=cancel, progress=lambda step: step.done == 5 and cancel.set())
    assert (report.stopped, report.staged, files()) == ("cancelled", 1, before)
    publish(site)
    assert (await pull()).changed == [site.url + paths[1]]


# Dies as by kill -9, just before the nth time that a file is replaced or deleted, or a database is written.
DYING_PULL = """
import os, sqlite3, sys

left, connect = int(sys.argv.pop(1)), sqlite3.connect

def step():
    global left
    if (left := left - 1) < 0:
        os._exit(9)

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement == "BEGIN IMMEDIATE" and step())
    return connection

sqlite3.connect = traced
sys.addaudithook(lambda event, arguments: event in ("os.rename", "os.remove") and step())
from webpith.cli import main
main()
"""


async def test_a_kill_at_any_step_of_an_update_loses_nothing(site, web, pull, files):
    paths = publish(site, 4)
    await pull()
    before = files()
    site[paths[1]], site[paths[2]] = html("Bald", prose("new") + " numbat"), Answer(status=410)
    site[paths[3]] = site[paths[4]] = NOTICES["id"]
    command = ["pull", site.url + "/docs/", "--out", "out"]
    for steps in itertools.count():
        code = subprocess.run([sys.executable, "-c", DYING_PULL, str(steps), *command], capture_output=True).returncode
        assert all(files()[name] == before[name] for name in ("index.md", "birk.md", "bomp.md"))
        assert noticed(await pull(), site) == set(paths[3:]) and not list(Path("out").glob(".*.tmp"))
        assert "numbat" in files()["bald.md"] and "bent.md" not in files()
        assert "numbat" in (await web.query("numbat")).results[0].text
        await pull(restore=True)
        assert files() == before
        if code != 9:
            break
    assert code == 1 and steps >= 8


async def test_a_folder_of_the_first_release_opens_whole_and_is_updated(internet, web, files):
    shutil.copytree(Path(__file__).with_name("released"), "out")
    Path("out/.webpith").mkdir()
    with closing(sqlite3.connect("out/.webpith/state.sqlite")) as state:
        state.executescript(Path("out/state.sql").read_text("utf-8"))
    before = files()
    assert (await web.pull([], out="out", reindex=True)).pages == 3
    assert (await web.query("narwhal")).results[0].anchor == "cfg-17"

    internet["docs.example/guide/"] = html("Quillrun", re.split(r"\n\n", before["index.md"])[2], ["retries"])
    internet["docs.example/guide/retries"] = html("Hetki", "Palaamme pian.")
    report = await web.pull("https://docs.example/guide/", out="out")
    assert report.removed == ["https://docs.example/guide/api/jobs"] and not report.added
    assert [failed.error.code for failed in report.failures] == ["site_notice"]
    await web.pull([], out="out", restore=True)
    assert files() == before
