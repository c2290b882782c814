"""The two tools, and the routes that need a browser, a site reader or a repository's API."""

from pathlib import Path

import pytest
from servers import Answer

from webpith import Web
from webpith.call import Call
from webpith.system.settings.load import config_folder
from webpith.tools.invoke import invoke
from webpith.tools.table import choose


async def call(web, tool, steps=None, **arguments):
    return await invoke(web._runtime, choose([])[tool], arguments, Call(steps and steps.append, by_model=True))


async def test_pull_site_gives_progress_and_a_short_summary(site, web, page, home):
    site["/"], site["/a"] = page("Home", "a", *(f"dead{n}" for n in range(60))), page("A")
    steps = [None]
    reply = await call(web, "pull_site", steps, url=site.url)
    assert not reply.is_error and reply.text.startswith(f"2 pages (2 added, 60 failed) in {home.resolve() / 'sites'}")
    assert len(reply.text) < 2000 and "50 more" in reply.text and len(steps) > 60


@pytest.mark.parametrize("arguments", [{"out": "../outside"}, {"include": ["re:(a+)+$"]}, {"cluster": "127.0.0.1:1"}])
async def test_pull_site_refuses_what_is_the_users_to_ask(site, web, page, arguments):
    reply = await call(web, "pull_site", url=site.add("/", page("Home")), **arguments)
    assert reply.is_error and site.requests == [] and not Path("../outside").exists()


async def test_map_site_fits_its_reply(site, web):
    site["/sitemap.xml"] = "\n".join(f"{site.url}/part-{n % 7}/{'long-name-' * 8}{n}" for n in range(2000))
    reply = await call(web, "map_site", url=site.url, limit=2000)
    assert "2,000 pages" in reply.text and len(reply.text.encode()) <= web.settings.reply_bytes
    assert reply.text.count("\n## part-") == 7 and "Cut here" not in reply.text


async def test_map_site_says_the_folder_and_the_source_once_and_takes_no_pager_for_a_title(site, web, page):
    site["/v2/docs/"] = page("Home", "setup", "faq", head='<a href="setup">Next »</a>')
    text = (await call(web, "map_site", url=site.url + "/v2/docs/")).text
    listed = "## ./ (3) [links]\n./ Home [start]\nsetup Go to setup\nfaq Go to faq\n"
    assert f"Each URL is {site.url}/v2/docs/ + its path.\n{listed}" in text


async def test_a_repository_is_mapped_by_its_files(internet, web):
    api = "api.github.com/repos/acme/relay"
    paths = ["README.md", "src/retry.py", "src/queue.py", "tests/test_retry.py", "tests/test_queue.py"]
    internet[api] = {"full_name": "acme/relay", "default_branch": "main", "html_url": "https://github.com/acme/relay"}
    tree = {"tree": [{"path": path, "type": "blob", "size": 9} for path in paths], "truncated": False}
    internet["api.github.com"] = lambda request: tree if "/git/trees/" in request.path else Answer(status=404)
    found = await web.map("github.com/acme/relay", query="retry", exclude="/tests/")
    assert (found.total, found.pages[0].title, found.sections) == (3, "src/retry.py", {"": 1, "src/": 2})
    text = (await call(web, "map_site", url="https://github.com/acme/relay")).text
    assert "## src/ (2)\nsrc/queue.py\nsrc/retry.py\n" in text and "github.com/acme/relay/blob/" in text


async def test_a_route_names_a_site_reader(site, page, files):
    readers = config_folder() / "readers"
    readers.mkdir(parents=True)
    (readers / "wiki.py").write_text(
        "from webpith.document import Document\n\n"
        'HOSTS = ["wiki.example"]\n\n'
        "async def read(api, url):\n"
        '    return Document(markdown=(await api.json(url.origin + "/api", dict))["text"])\n'
    )
    site["/docs/"], site["/docs/a"], site["/docs/b"] = page("Home", "a"), page("A", "b"), page("B")
    site["/api"] = {"text": "# A\n\nAs the API has it."}
    async with Web() as web:
        await web.pull(site.url + "/docs/", out="out", routes=[{"pattern": "/docs/a", "reader": "wiki"}])
    assert "As the API has it." in files()["a.md"] and "b.md" in files()


async def test_pages_that_scripts_build_are_rendered(site, web, page, files):
    if not web._runtime.browser.available():
        pytest.skip(web._runtime.browser.describe())
    built = "<main><h1>Built</h1><p>This text exists only once the script has run.</p><a href=/a>On</a></main>"
    site["/"] = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
    site["/app.js"] = Answer(f"root.innerHTML = {built!r}", type="text/javascript")
    site["/a"] = page("A", text="<script>document.write('Added', ' late.')</script>")
    await web.pull(site.url, out="out", routes=[{"pattern": "/a", "via": "browser"}])
    assert "only once the script has run" in files()["index.md"] and "Added late." in files()["a.md"]
