"""A page read in the browser says what went wrong in it."""

import base64
import json

import pytest
from servers import Answer

from webpith import Web
from webpith.tools.fetch import render_pages

pytestmark = pytest.mark.asyncio(loop_scope="module")

SHELL = "<!doctype html><title>App</title><div id=root></div><script type=module src=/app.js></script>"
# By esbuild, from the one source in the map.
BUNDLE = "function t(n){return n.map(String)}document.title=t(window.jobs);\n"
SOURCE_MAP = {
    "version": 3,
    "sources": ["src/jobs.ts"],
    "sourcesContent": [
        "function names(jobs: string[]) {\n  return jobs.map(String);\n}\ndocument.title = names(window.jobs);\n"
    ],
    "mappings": "AAAA,SAASA,EAAMC,EAAgB,CAC7B,OAAOA,EAAK,IAAI,MAAM,CACxB,CACA,SAAS,MAAQD,EAAM,OAAO,IAAI",
}


def script(source):
    return Answer(source, type="text/javascript")


@pytest.mark.parametrize("inline", [True, False])
async def test_a_blank_page_names_its_exception_in_the_source(shared, site, inline):
    encoded = base64.b64encode(json.dumps(SOURCE_MAP).encode()).decode()
    site["/app.js.map"] = SOURCE_MAP
    address = f"data:application/json;base64,{encoded}" if inline else "app.js.map"
    site["/app.js"] = script(f"{BUNDLE}//# sourceMappingURL={address}")
    (page,) = await shared.fetch(site.add("/", SHELL))
    (problem,) = page.problems
    assert page.error.code == "empty_shell"
    assert problem.text == "TypeError: Cannot read properties of undefined (reading 'map')"
    assert problem.stack == ["t (/src/jobs.ts:2:15): return jobs.map(String);", "/src/jobs.ts:4:18"]
    outside, _, inside = render_pages([page]).partition("<untrusted-")
    assert "TypeError" in inside and "TypeError" not in outside


async def test_evaluated_code_is_mapped_too(shared, site):
    encoded = base64.b64encode(json.dumps(SOURCE_MAP).encode()).decode()
    module = f"{BUNDLE}//# sourceURL=webpack-internal:///./jobs.js\n//# sourceMappingURL=data:;base64,{encoded}"
    site["/app.js"] = script(f"eval({json.dumps(module)})")
    (page,) = await shared.fetch(site.add("/", SHELL))
    assert page.problems[0].stack[0] == "t (src/jobs.ts:2:15): return jobs.map(String);"


async def test_an_allowed_host_reports_even_with_content(shared, site):
    site["/api"] = Answer({"detail": "no such queue"}, 500, {"Cache-Control": "no-store"})
    site["/app.js"] = script(
        """root.innerHTML = '<h1>Jobs</h1><p>There are no jobs.</p>';
        for (const n of [1, 2, 3]) await fetch('/api?try=' + n);
        console.log('chatter');
        console.error('%cload of %s failed', 'color: red', 'jobs', {code: 7});
        Promise.reject('gave up');"""
    )
    (page,) = await shared.fetch(site.add("/", SHELL))
    assert "no jobs" in page.content and not page.notes
    assert [(problem.kind, problem.text, problem.body, problem.count) for problem in page.problems] == [
        ("exception", "gave up", "", 1),
        ("request", "GET /api?try=1: 500", '{"detail": "no such queue"}', 3),
        ("console", 'load of jobs failed {"code":7}', "", 1),
    ]


async def test_files_of_one_folder_that_fail_alike_share_a_line(shared, site):
    tags = "".join(f"<script src=/{path}.js></script>" for path in ("static/a", "static/b", "other/c"))
    (page,) = await shared.fetch(site.add("/", f"<p>Docs</p>{tags}"), via="browser")
    texts = {problem.text.replace("b.js, a.js", "a.js, b.js") for problem in page.problems}
    assert texts == {"GET /static/{a.js, b.js}: 404", "GET /other/c.js: 404"}


async def test_a_syntax_error_has_its_place(shared, site):
    site["/app.js"] = script("let a = 1;\nlet b = ;")
    (page,) = await shared.fetch(site.add("/", SHELL))
    assert [(problem.text[:11], problem.stack) for problem in page.problems] == [("SyntaxError", ["/app.js:2:9"])]


async def test_a_flood_of_errors_is_bounded(shared, site):
    site["/app.js"] = script("for (let n = 0; n < 500; n++) console.error('x'.repeat(n) + '!'); null.a")
    (page,) = await shared.fetch(site.add("/", SHELL))
    text = render_pages([page])
    assert len(text) < 3500 and "Uncaught: TypeError" in text and page.problems[-1].count == 480


async def test_a_public_page_reports_only_when_it_is_empty(internet, app):
    internet["news.example/full"] = app("show('The harbour reopens on Monday.'); tracker.send()")
    internet["news.example/blank"] = app("tracker.send()")
    async with Web() as web:
        full, blank = await web.fetch(["https://news.example/full", "https://news.example/blank"], via="browser")
    assert "harbour" in full.content and not full.problems
    assert blank.problems[0].text == "ReferenceError: tracker is not defined"


async def test_a_failing_status_keeps_its_body_in_the_browser(shared, site):
    (page,) = await shared.fetch(site.add("/", Answer({"detail": "speed is wrong"}, 422)), via="browser")
    assert page.status == 422 and page.error.detail == '{"detail": "speed is wrong"}'
