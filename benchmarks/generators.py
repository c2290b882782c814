"""Hold the markdown of real generators' and applications' pages against what Chromium shows in their content area.

usage: generators.py [--sites FOLDER] [-v] [NAME...]

whole   pages that keep 98% of their visible words, or have a note
noted   pages that have a note
code    visible blocks of two or more lines that come out as one fenced block, with the same lines and indentation
source  where we wrote the page, the same for the blocks of its source

The first run installs and builds each site in FOLDER, which takes some ten minutes and needs apt, npm, uv and
micromamba. It saves Chromium's view beside the site, so later runs take seconds.
"""

import argparse
import json
import re
import shutil
import sqlite3
import subprocess
import textwrap
from collections import Counter
from contextlib import closing
from itertools import pairwise, permutations
from pathlib import Path
from urllib.request import urlopen

import pyromark
import turbohtml
from generator_sites import SITES, built
from playwright.sync_api import sync_playwright
from rig import environment, program

import webpith
from webpith.system.store.pages import decode_snapshot

WORD = r"[^\W_]+"
SHOWN = """([content, menus, code, folded]) => {
    const area = document.querySelector(content);
    area?.querySelectorAll(menus).forEach((menu) => menu.remove());
    area?.querySelectorAll(folded).forEach((fold) => Object.assign(fold, {open: true, style: "display: inline"}));
    const blocks = [...(area?.querySelectorAll(code) ?? [])].filter((block) => block.checkVisibility());
    const lastCells = (table) => [...table.rows].map((row) => row.lastElementChild.innerText).join("\\n");
    const text = (block) => (block.rows ? lastCells(block) : block.innerText);
    return {text: area?.innerText ?? "", code: blocks.map(text)};
}"""


def views(site, folder):
    """For each page, its URL, its HTML, and the text and code that Chromium shows."""
    saved = folder / f"{site.name}.json"
    if not saved.exists():
        home = folder / (site.source if isinstance(site.source, str) else site.name)
        with site.urls(home) as urls, sync_playwright() as playwright:
            offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
            found = [view(tab, site, url) for url in urls]
        if not any(page["text"] for page in found):
            raise SystemExit(f"No page of {site.name} has {site.content}.")
        saved.write_text(json.dumps([page for page in found if page["text"].strip()]))
    return json.loads(saved.read_text())


def view(tab, site, url):
    tab.goto("about:blank")
    tab.goto(url, wait_until="networkidle" if site.needs_browser else "load")
    charset = tab.evaluate("document.characterSet")
    html = drawn_html(url) if site.needs_browser else urlopen(url).read().decode(charset, errors="replace")
    return {"url": url, "html": html, **tab.evaluate(SHOWN, [site.content, site.menus, site.code, site.folded])}


def drawn_html(url):
    """As the browser hands it to extraction: `format=raw` would leave out the computed looks."""
    with environment() as home:
        subprocess.run([program("webpith"), "fetch", url, "--via=browser"], capture_output=True, check=True)
        with closing(sqlite3.connect(home / "store.sqlite")) as store:
            [saved] = store.execute("SELECT snapshot FROM snapshots").fetchone()
    return decode_snapshot(saved).body.decode()


def words(text):
    return Counter(re.findall(WORD, text.lower()))


def lines(code):
    """Without blank lines or a margin. Spaces within a line count as one."""
    code = code.replace("\xa0", " ").replace("\u200b", "").expandtabs(4)
    return tuple(re.sub(r"(?<=\S) +", " ", row.rstrip()) for row in textwrap.dedent(code).split("\n") if row.strip())


def is_double_spaced(code):
    return not re.search(r"\S[^\S\n]*\n[^\S\n]*\S", code)


def fences(markdown):
    return [code.text for code in turbohtml.parse(pyromark.html(markdown)).select("pre > code")]


def score(shown, is_verbose):
    page = webpith.extract(shown["html"], url=shown["url"])
    wanted = words(shown["text"])
    missing = wanted - (words(page.markdown) | words(page.text))
    # Chromium's text joins a badge to the word beside it, though a margin parts them.
    joined = {
        one + other for pair in pairwise(re.findall(WORD, page.markdown.lower())) for one, other in permutations(pair)
    }
    missing = Counter({word: count for word, count in missing.items() if word not in joined})
    is_whole = missing.total() <= 0.02 * wanted.total()
    # A page draws the signs of added and deleted lines, so they are not in Chromium's text.
    found = {lines(form) for code in fences(page.markdown) for form in (code, re.sub(r"(?m)^[-+ ]", "", code))}
    blocks = [block for code in shown["code"] if len(block := lines(code)) > 1]
    spaced = {lines(code) for code in fences(page.markdown) if is_double_spaced(code)}
    found -= spaced - {lines(code) for code in shown["code"] if is_double_spaced(code)}
    source = map(lines, fences(built.GUIDE)) if re.search(r"/guide(/|\.html|\.md)?$", shown["url"]) else ()
    count = Counter([("whole", is_whole or bool(page.notes)), ("noted", bool(page.notes))])
    count.update(("code", block in found) for block in blocks)
    count.update(("source", block in found) for block in source)
    if is_verbose and (not is_whole or page.notes or count["code", False] or count["source", False]):
        print(f"  {shown['url']}: lacks {missing.total()} of {wanted.total()} words:", *list(missing)[:15], page.notes)
        for block in [block for block in blocks if block not in found][:2]:
            print(f"    differs: {block[:4]}")
    return count


def report(name, count):
    shares = (
        f"{count[key, True]}/{count[key, True] + count[key, False]}" for key in ("whole", "noted", "code", "source")
    )
    print(f"{name:18}", *(f"{share:>10}" for share in shares), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sites", type=Path, default=Path(__file__).resolve().parents[1] / ".ci/tools/sites")
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    print(f"{'':18}", *(f"{name:>10}" for name in ("whole", "noted", "code", "source")))
    for title, is_set_aside in (("ALL TUNED ON", False), ("ALL SET ASIDE", True)):
        total = Counter()
        for site in SITES:
            if site.is_set_aside == is_set_aside and site.name in (options.names or [site.name]):
                count = sum(
                    (score(shown, options.verbose) for shown in views(site, options.sites.resolve())), Counter()
                )
                report(site.name, count)
                total += count
        report(title, total)


if __name__ == "__main__":
    main()
