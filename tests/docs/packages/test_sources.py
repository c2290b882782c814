"""The sources in their order, and the indexes that are kept of them."""

import asyncio
import base64
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from registries import install_python, tarred, text_of, write, zipped
from servers import Answer, Site, article, run_command

from webpith import Web
from webpith.tools.passages import short_heading

CODE = {"relay.py": 'def send(message):\n    """Deliver a message to the relay."""'}
GUIDE = "Backups\n=======\n\nSchedule a nightly backup with ``relay cron``.\n"
QUESTION = "schedule a nightly backup"


async def test_the_archive_is_fetched_only_for_a_weak_answer_and_only_once(web, registries, internet):
    install_python("relay", "1.0", CODE)
    registries.publish_python("relay", "1.0", CODE, guides={"docs/backups.rst": GUIDE})
    assert "def send" in text_of(await web.docs("relay", query="deliver a message"))
    assert not registries.asked
    for _ in range(2):
        first = (await web.docs("relay", query=QUESTION)).results[0]
        assert (first.source, "relay cron" in first.text) == ("relay@1.0:docs/backups.rst:1", True)
    assert registries.asked == ["/simple/relay/", "/files/relay-1.0.tar.gz"]
    assert not internet.requests


async def test_the_repository_is_read_at_the_releases_tag(web, internet):
    install_python("relay", "1.4.2", CODE, "Project-URL: Source, https://github.com/acme/relay.git\n")
    for ref, command in {"1.4.2": "relay cron", "HEAD": "the new timer"}.items():
        internet[f"api.github.com/repos/acme/relay/git/trees/{ref}"] = {
            "tree": [{"path": "docs/backups.md", "type": "blob"}]
        }
        guide = Answer(f"# Backups\n\nSchedule a nightly backup with {command}.", type="text/plain")
        internet[f"raw.githubusercontent.com/acme/relay/{ref}/docs/backups.md"] = guide
    first = (await web.docs("relay", query=QUESTION)).results[0]
    assert "relay cron" in first.text
    assert first.source.startswith("https://github.com/acme/relay/blob/1.4.2/docs/backups.md")


async def test_the_site_for_the_version_comes_before_the_newest(web, internet):
    install_python("relay", "1.4.2", CODE, "Project-URL: Documentation, https://relay.example.com/en/stable/\n")
    internet["relay.example.com/en/stable/"] = article("Backups", "Schedule a nightly backup with the new timer.")
    internet["relay.example.com/en/1.4/"] = article("Backups", "Schedule a nightly backup with relay cron.")
    text = text_of(await web.docs("relay", query=QUESTION))
    assert "relay cron" in text and "new timer" not in text and "version not stated" not in text


async def test_a_site_of_no_known_version_is_labelled(web, internet):
    install_python("relay", "1.4.2", CODE, "Project-URL: Documentation, https://relay.example.com/\n")
    internet["relay.example.com/"] = article("Backups", "Schedule a nightly backup with the new timer.")
    first = (await web.docs("relay", query=QUESTION)).results[0]
    assert "new timer" in first.text and first.heading.startswith("[version not stated] ")
    assert short_heading(f"{first.heading} > Schedules > Nightly", 1) == "[version not stated] Nightly"


async def test_a_label_stays_out_of_later_answers(web, internet):
    install_python("relay", "1.4.2", CODE, "Project-URL: Documentation, https://relay.example.com/\n")
    internet["relay.example.com/"] = article("Backups", "Schedule a nightly backup with the new timer.")
    sources = ("relay", "relay", "https://relay.example.com/")
    headings = [(await web.docs(source, query=QUESTION)).results[0].heading for source in sources]
    assert [heading.count("[version not stated]") for heading in headings] == [1, 1, 0]


async def test_sources_that_are_out_of_reach_take_one_note(monkeypatch):
    links = "Project-URL: Source, https://github.com/acme/relay\nProject-URL: Docs, https://relay.example.com/\n"
    install_python("relay", "1.4.2", CODE, links)
    with Site() as closed:
        monkeypatch.setenv("HTTPS_PROXY", closed.url)
    async with Web() as web:
        (note,) = [note for note in (await web.docs("relay", query=QUESTION)).notes if "not read" in note.lower()]
        write({"Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n  specs:\n    rack (3.0.8)\n"})
        assert (await web.docs("rack", query=QUESTION)).error.code == "proxy_error"  # not a mere lack of matches
    assert "github.com/acme/relay" in note and "relay.example.com" in note


async def test_a_gem_gets_the_site_of_its_version(web, internet):
    write({"Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n  specs:\n    relay (3.0.8)\n"})
    internet["www.rubydoc.info/gems/relay/3.0.8/"] = article("Backups", "Schedule a nightly backup with relay cron.")
    docs = await web.docs("relay", query=QUESTION)
    assert docs.version == "3.0.8" and "relay cron" in text_of(docs)


async def test_a_crate_from_the_registry(web, internet):
    body = tarred("relay-0.2.0", {"src/lib.rs": "/// Delivers.\npub fn send() {}"})
    lines = [{"name": "relay", "vers": each, "cksum": hashlib.sha256(body).hexdigest()} for each in ("0.2.0", "0.3.0")]
    internet["index.crates.io/re/la/relay"] = "\n".join(map(json.dumps, lines))
    internet["static.crates.io/crates/relay/relay-0.2.0.crate"] = body
    write({"Cargo.toml": '[dependencies]\nrelay = "0.2"'})
    assert "Delivers." in text_of(await web.docs("relay", query="send"))


@pytest.mark.parametrize("is_genuine", [True, False])
async def test_a_go_module_is_checked_against_go_sum(web, internet, is_genuine):
    name, source = "example.com/relay@v1.1.0/relay.go", "package relay\n\n// Send delivers.\nfunc Send() {}\n"
    listing = f"{hashlib.sha256(source.encode()).hexdigest()}  {name}\n"
    checksum = base64.b64encode(hashlib.sha256(listing.encode()).digest()).decode()
    write({"go.mod": "require example.com/relay v1.1.0", "go.sum": f"example.com/relay v1.1.0 h1:{checksum}\n"})
    internet["proxy.golang.org/example.com/relay/@v/v1.1.0.zip"] = zipped({name: source + ("" if is_genuine else " ")})
    docs = await web.docs("example.com/relay", query="Send")
    assert "Send delivers." in text_of(docs) if is_genuine else "does not match its hash" in docs.error.message


def indexes(home):
    return list((home / "releases").glob("*.*"))


async def test_projects_share_an_index_only_if_their_files_are_the_same(home, tmp_path, monkeypatch):
    for number, words in enumerate(("Deliver", "Deliver", "Patched")):
        (tmp_path / str(number)).mkdir()
        monkeypatch.chdir(tmp_path / str(number))
        install_python("relay", "1.0", {"relay.py": f'def send():\n    """{words}."""'})
        async with Web() as web:
            assert words in text_of(await web.docs("relay", query="send"))
    assert len(indexes(home)) == 2


def test_processes_that_ask_at_once_download_and_index_once(registries, home):
    registries.publish_python("relay", "1.0", CODE)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: run_command("docs", "pypi:relay", "send", "--json"), range(3)))
    assert all("Deliver a message" in json.loads(run.stdout)["results"][0]["text"] for run in runs)
    assert registries.asked.count("/files/relay-1.0-py3-none-any.whl") == len(indexes(home)) == 1


async def test_indexes_stay_under_the_cap_and_are_pruned(home):
    async with Web(cache_mb=0.15) as web:
        for name in "abcde":
            install_python(name, "1.0", {f"{name}.py": CODE["relay.py"]})
            assert "Deliver" in text_of(await web.docs(name, query="send"))
            assert 0 < sum(path.stat().st_size for path in indexes(home)) <= 150_000
    assert run_command("cache", "prune", "--all").returncode == 0
    assert not indexes(home)


async def test_a_damaged_index_is_built_again(web, home):
    install_python("relay", "1.0", CODE)
    await web.docs("relay", query="send")
    indexes(home)[0].write_bytes(b"not a database" * 100)
    assert (await web.docs("relay", query="send")).error.retryable
    assert "Deliver" in text_of(await web.docs("relay", query="send"))


async def test_an_index_whose_builder_was_killed_is_built_again(web):
    functions = "\n".join(f'def job{number}():\n    """Run job {number}."""' for number in range(6000))
    install_python("relay", "1.0", {"relay.py": functions})
    indexes = Path(os.environ["WEBPITH_HOME"], "releases")
    with psutil.Popen([sys.executable, "-m", "webpith", "docs", "relay", "job7"], stdout=subprocess.DEVNULL) as builder:
        while not any(indexes.glob("*.draft")):
            assert builder.poll() is None
            await asyncio.sleep(0.005)
        builder.kill()
    assert not any(indexes.glob("*.sqlite"))
    assert "Run job 7." in text_of(await web.docs("relay", query="job7"))
    assert not any(indexes.glob("*.draft"))
