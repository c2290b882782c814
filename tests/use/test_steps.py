"""Steps in a real Chromium, and the one reply that they get."""

import asyncio
from pathlib import Path

import msgspec
import pytest
from servers import Answer, Site, article, redirect, run_command

from webpith import Web, WebpithError
from webpith.system.browser.steps import tidy_steps

pytestmark = pytest.mark.asyncio(loop_scope="module")

PASSWORD = 'tr0ub4dor &"3'
FORM = """<!doctype html><title>Join</title><nav><a href=/>Home</a> <a href=/join>Join</a></nav><main><h1>Account</h1>
<p id=intro>It takes a minute.</p><form id=form><label>Email <input name=email></label>
<label>Password</label><input name=pw type=password>
<select name=plan aria-label=Plan><option>Free<option value=p>Pro</select>
<input id=terms name=terms type=checkbox style="position:absolute;opacity:0;z-index:-1"><label for=terms>I agree</label>
<button>Join</button></form><div id=out></div></main>
<script>form.onsubmit = async function submit(event) {
  event.preventDefault();
  const response = await fetch("/api", {method: "POST", body: new URLSearchParams(new FormData(form))});
  intro.remove();
  out.innerHTML = "<p role=alert>Could not join.</p><button>Try again</button>";
  out.append(form.pw.value);
  response.missing.field;
}</script>"""
ROWS = """<table><tr><td>Ada<td><button onclick="this.closest('tr').remove()">Delete</button>
<tr><td>Bob<td><button class=b onclick="confirm('Sure?') && this.closest('tr').remove()">Delete</button></table>"""


def step(do, target="", value=""):
    return {"do": do, "target": target, "value": value}


async def test_one_reply_has_the_change_the_request_and_the_exception(shared, site):
    site["/api"] = lambda seen: Answer({"taken": seen.form}, 422, {"Cache-Control": "no-store"}, delay=0.3)
    steps = [step("fill", "email", "a@example.com"), step("fill", "Password", PASSWORD), step("select", "Plan", "pro")]
    page = await shared.use(site.add("/", FORM), steps=[*steps, step("check", "I agree"), step("click", "Join")])
    assert not page.error and page.steps_done == 5
    assert site.requests[-1].form == {"email": "a@example.com", "pw": PASSWORD, "plan": "p", "terms": "on"}
    assert (
        "Could not join." in page.content and "Account" not in page.content and page.removed == ["It takes a minute."]
    )
    assert "Try again" in [control.name for control in page.controls]
    exception, request = page.problems
    assert exception.text.startswith("TypeError") and "submit (/:13:" in exception.stack[0]
    assert request.text == "POST /api: 422" and '"pw": "[secret]"' in request.body
    saved = b"".join(path.read_bytes() for path in Path(shared.settings.home).rglob("*") if path.is_file())
    assert b"Could not join" in saved and b"tr0ub4dor" not in saved + msgspec.json.encode(page)


async def test_a_shell_prompt_is_no_heading(shared, site):
    page = await shared.use(site.add("/", "<h1>Reload</h1><pre># queue reload</pre>"))
    assert page.content == "# Reload\n\\# queue reload"


async def test_an_ambiguous_target_stops_and_its_ref_goes_on(shared, site):
    for target in ("Delete", "td button"):
        page = await shared.use(site.add("/", ROWS), steps=[step("click", target), step("goto", value="/never")])
        first, second = page.error.detail.splitlines()
        assert (page.error.code, page.steps_done) == ("step_failed", 0) and "Ada" in first and "Bob" in second
    page = await shared.use(page.id, steps=[step("click", first.partition(" in:")[0])])
    assert "Ada" in page.removed[0] and len(site.requests) == 2


async def test_a_missing_target_lists_the_nearest(shared, site):
    page = await shared.use(site.add("/", FORM), steps=[step("fill", "E-mail", "a")])
    assert page.error.detail.startswith("[Email](textbox e")


async def test_a_confirm_is_accepted_only_when_asked(shared, site):
    page = await shared.use(site.add("/", ROWS), steps=[step("click", ".b")])
    assert "Sure?" in page.events[0] and not page.removed
    assert "Bob" in (await shared.use(page.id, steps=[step("click", ".b", "accept")])).removed[0]


async def test_a_ref_of_an_earlier_document_never_hits_another_element(shared, site):
    site["/b"] = "<a href=/wrong>Wrong</a> <a href=/c>Next</a> <a href=/c>Next</a>"
    site["/c"] = "The end"
    page = await shared.use(site.add("/", "<a href=/b>Next</a> <a href=/b>Next</a>"))
    page = await shared.use(page.id, steps=[step("click", page.controls[0].ref)] * 2)
    assert [seen.path for seen in site.requests] == ["/", "/b", "/c"]


async def test_a_ref_among_like_rows_is_not_moved_to_another_row(shared, site):
    names = ["Ada", "Bob", "Cy"]

    def rows(seen):
        if seen.form:
            names.remove(seen.form["name"])
        return "".join(
            f"<form method=post>{name} <button name=name value={name}>Delete</button></form>" for name in names
        )

    page = await shared.use(site.add("/", rows))
    page = await shared.use(page.id, steps=[step("click", control.ref) for control in page.controls[:2]])
    assert names == ["Bob", "Cy"] and "before the page changed" in page.error.message
    await shared.use(page.id, steps=[step("click", page.error.detail.partition(" in: Bob")[0])])
    assert names == ["Cy"]


@pytest.mark.parametrize(
    "script",
    [
        "box.ontransitionend = done; box.style.width = '0'",
        "box.animate({opacity: 0}, 900).finished.then(done)",
        "let n = 9; (function f() { box.style.opacity = --n / 9; n ? requestAnimationFrame(f) : done() })()",
    ],
    ids=["transition", "animation", "drawn by a script"],
)
async def test_what_follows_an_animation_is_reported(shared, site, script):
    body = (
        "<div id=box style='width: 90px; height: 9px; transition: width 0.9s'></div><button id=go>Go</button><p id=out>"
    )
    url = site.add(
        "/", f"{body}<script>const done = () => out.append('Done'); go.onclick = () => {{ {script} }}</script>"
    )
    assert (await shared.use(url, steps=["click Go"])).content == "Done"


async def test_a_page_that_the_caller_has_not_seen_is_shown_if_no_line_is_new(shared, site):
    page = await shared.use(site.add("/", "<h1>Find</h1><form><button>Go</button></form>"), steps=["hover Find"])
    assert "# Find" in page.content and "as it did before" in page.notes[0]
    assert (await shared.use(page.id, steps=["hover Find"])).content == ""
    page = await shared.use(page.id, steps=[step("goto", value=site.url.removeprefix("http://")), "click Go"])
    assert "# Find" in page.content and not page.notes and not page.error


@pytest.mark.parametrize(
    ("body", "start", "note"),
    [
        ("<p>Top<div style=height:20000px></div><iframe loading=lazy src=/frame></iframe>", "Top", ""),
        ("<div>Deep" * 300, "Deep", "nested over"),
        ("<p>Top<script>onload = () => document.body.remove()</script>", "", "blank"),
    ],
    ids=["lazy frame", "deep", "no body"],
)
async def test_pages_whose_tree_playwright_would_wait_for(shared, site, body, start, note):
    page = await shared.use(site.add("/", body))
    assert not page.error and page.content.startswith(start) and note in "".join(page.notes)


async def test_a_target_is_looked_up_in_what_the_page_has_become_between_calls(shared, site):
    add = "setTimeout(() => document.body.append(go.cloneNode(true)) || fetch('/added'), 2000)"
    page = await shared.use(site.add("/", f"<button id=go>Go</button><script>{add}</script>"))
    while site.requests[-1].path != "/added":
        await asyncio.sleep(0.05)
    assert "2 elements match" in (await shared.use(page.id, steps=["click Go"])).error.message


async def test_a_long_paragraph_is_whole(shared, site):
    text = " ".join(f"Sentence {n} is here." for n in range(60))
    assert (await shared.use(site.add("/", f"<p>{text}"))).content.split() == text.split()


async def test_the_same_request_is_waited_for_each_time(shared, site):
    site["/n"] = lambda _: Answer(str(len(site.requests) - 1), delay=0.15)
    button = "<button onclick='setTimeout(async () => n.append(await (await fetch(`/n`)).text()), 900)'>More</button>"
    page = await shared.use(site.add("/", f"{button}<p id=n>"), steps=["click More"] * 4)
    assert page.content == "1234"


async def test_a_shared_worker_is_not_waited_for(shared, site):
    site["/worker.js"] = Answer("", type="text/javascript")
    page = await shared.use(site.add("/", "<p>Ready</p><script>new SharedWorker('/worker.js')</script>"))
    assert page.content == "Ready" and not page.notes


async def test_the_other_steps(shared, site):
    site["/find"] = lambda seen: article("Results", f"Found {seen.query['q']} in two places.")
    body = """<style>i{display:none}b:hover+i{display:block}@media(min-width:500px){u{display:none}}</style>
    <form action=/find><input name=q placeholder=Search></form><p><b>Help</b><i>A tip</i><p><u>Narrow</u>
    <p id=late style=height:3000px></p><script>onscroll = () => setTimeout(() => late.append('Below'), 1600)</script>"""
    page = await shared.use(site.add("/", body), steps=["resize 375x667", "hover Help", "screenshot"])
    assert "A tip" in page.content and "Narrow" in page.content
    assert Path(page.screenshots[0]).read_bytes()[16:24] == (375).to_bytes(4) + (667).to_bytes(4)
    assert "Below" in (await shared.use(page.id, steps=["scroll", "wait Below"])).content
    page = await shared.use(page.id, steps=["fill Search relay", "press enter"])
    assert page.url.endswith("/find?q=relay") and "Found relay" in page.content
    assert (await shared.use(page.id, steps=["go_back"])).url == f"{site.url}/"
    assert "no earlier page" in (await shared.use(page.id, steps=["back"])).error.message


async def test_a_long_page_is_bounded_and_can_be_read_by_its_id(shared, site):
    parts = [f"<h2>Part {n}</h2><p>Setting {n} is explained here at some length, as topic{n}.</p>" for n in range(300)]
    page = await shared.use(site.add("/", article("Manual", *parts)))
    assert len(page.content) <= 3000 and "more lines" in page.notes[0]
    assert "Setting 250" in (await shared.use(page.id, query="topic250")).content
    (saved,) = await shared.fetch(page.id, section="Part 299")
    assert "topic299" in saved.content and len(site.requests) == 1


async def test_secrets_are_neither_typed_nor_sent(shared, site):
    key = "key-0123456789abcdef"
    page = await shared.use(site.add("/", FORM), steps=[step("fill", "Email", key)])
    assert page.error.code == "blocked_secret" and not site.requests
    page = await shared.use(site.url, steps=[step("fill", "Email", key[:-1]), "press End", "press f", "click Join"])
    assert len(site.requests) == 1 and "POST /api: not sent" in str(page.problems)


async def test_a_step_meets_the_guard_and_an_idle_page_closes(browser, site):
    with Site() as other:
        site["/out"] = redirect(other.url)
        url = site.add("/", "<a href=/out>Out</a>")
        async with Web(allow_hosts=[site.url], browser_idle=0.3) as web:
            page = await web.use(url, steps=["click Out"])
            assert page.error.code == "blocked_address" and not other.requests
            await asyncio.sleep(0.5)
            assert "No page is open" in (await web.use(page.id)).error.message


@pytest.mark.parametrize(
    ("words", "target", "value"),
    [
        ("click Sign in", "Sign in", ""),
        ("click Delete this row accept", "Delete this row", "accept"),
        ("check I agree false", "I agree", "false"),
        ("click Don't save", "Don't save", ""),
        ('click button "Sign in"', 'button "Sign in"', ""),
        (r'fill [name="pw"] "a\b \"c\""', '[name="pw"]', r'a\b "c"'),
        ("wait Job done", "Job done", ""),
        ("fill 'First name' Ada", "First name", "Ada"),
    ],
)
async def test_a_step_as_words(words, target, value):
    (tidied,) = tidy_steps(words)
    assert (tidied["target"], tidied.get("value", "")) == (target, value)


@pytest.mark.parametrize("steps", [["eval x"], ["click"], ["resize 1x1"], ["back"] * 51, [{"do": "back", "x": 1}], 3])
async def test_wrong_steps_are_refused(shared, steps):
    with pytest.raises(WebpithError, match="`steps` is wrong"):
        await shared.use("https://example.com", steps=steps)


async def test_the_command(browser, site):
    done = run_command(
        "use", site.add("/", ROWS), "--steps", "-", input='[{"do": "click", "target": "tr:first-child button"}]'
    )
    assert done.returncode == 0 and done.stdout.startswith("Gone:\nAda")
