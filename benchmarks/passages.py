"""Ranking: how fast it is beside extraction and bare FTS5, and how often the answer is in the first 4,000 characters.

usage: passages.py [speed|answers] [PACKAGES]

The questions in passages_questions.jsonl are model-written and model-labelled. Each names a Debian documentation
package, which is read where it is installed or from PACKAGES/<package> (dpkg -x), and skipped if it is in neither.
training/ranking.py fitted the weights to these questions, apart from those on knot-doc.
"""

import asyncio
import json
import re
import sqlite3
import sys
import time
from itertools import count, groupby
from pathlib import Path
from statistics import median

from rig import DOCS, PYTHON_DOCS, environment, serve_folder

from webpith import Web
from webpith.content.html import extract
from webpith.content.passages import Budget, answer, prepare_entries
from webpith.system.store.documents import PulledPage

QUESTIONS = [json.loads(line) for line in Path(__file__).with_name("passages_questions.jsonl").open(encoding="utf-8")]
BUDGET = 4000
PASSAGES = 100_000
SITES = [PYTHON_DOCS, DOCS / "postgresql-doc-15/html", DOCS / "python-django-doc/html", DOCS / "git-doc"]


def cpu_ms(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return (time.process_time() - start) * 1000


def one_page():
    extracting, ranking = [], []
    files = [path for site in SITES for path in sorted(site.rglob("*.html")) if 150e3 < path.stat().st_size < 250e3]
    for path, question in zip(files, QUESTIONS, strict=False):
        html, url = path.read_bytes(), "https://example.com/"
        pages = [(url, extract(html, url).document)]
        extracting.append(cpu_ms(extract, html, url))
        ranking.append(cpu_ms(answer, pages, question["question"], Budget(BUDGET)))
    print(f"{len(ranking)} pages of 150 to 250 KB, each seen for the first time; median CPU ms")
    print(
        f"  extract {median(extracting):.1f}, rank {median(ranking):.1f}: {median(ranking) / median(extracting):.2f}x"
    )
    print(f"  ranking is the slower on {sum(map(float.__gt__, ranking, extracting))} of them")


async def large_index(web, home):
    start = time.process_time()
    files = [path for site in SITES for path in sorted(site.rglob("*.html"))]
    documents = [extract(path.read_bytes(), f"https://example.com{path}").document for path in files]
    extracted = time.process_time()
    prepared = [prepare_entries(document) for document in documents]
    print(
        f"{len(files):,} pages; CPU s: extract {extracted - start:.1f}, prepare {time.process_time() - extracted:.1f}"
    )

    pages, texts = [], []
    for number in count():  # the sites are repeated until there are enough passages
        entries = prepared[number % len(prepared)]
        pages.append(PulledPage(f"https://example.com/{number}", f"{number}.md", "", entries))
        texts += [(entry.text,) for entry in entries.passages]
        if len(texts) >= PASSAGES:
            break
    start = time.process_time()
    for at in range(0, len(pages), 100):
        await web._runtime.index.put(home, pages[at : at + 100])
    written = time.process_time()
    bare = sqlite3.connect(home / "bare.sqlite")
    with bare:
        bare.execute("CREATE VIRTUAL TABLE bare USING fts5(text, tokenize='porter unicode61')")
        bare.executemany("INSERT INTO bare VALUES (?)", texts)
    print(f"{len(texts):,} passages; CPU s: write {written - start:.1f}, bare FTS5 {time.process_time() - written:.1f}")

    def ask_bare(question):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        return bare.execute("SELECT text FROM bare WHERE bare MATCH ? ORDER BY rank LIMIT 8", (words,)).fetchall()

    times = {}
    for question in QUESTIONS:
        start = time.process_time()
        await web.query(question["question"])
        pair = (time.process_time() - start) * 1000, cpu_ms(ask_bare, question["question"])
        for kind in ("all", question["kind"]):
            times.setdefault(kind, []).append(pair)
    bare.close()
    print("median CPU ms a query    webpith  bare FTS5  ratio")
    for kind, pairs in sorted(times.items()):
        ours, theirs = map(median, zip(*pairs, strict=True))
        print(f"  {kind:22} {ours:7.1f} {theirs:10.1f} {ours / theirs:5.2f}x")


def words_of(text):
    return " ".join(re.findall(r"\w+", re.sub(r"\]\(\S*?\)", " ", text).lower()))


def answers(question, text):
    return any(words_of(phrase) in words_of(text[:BUDGET]) for phrase in question["answers"])


def folder_of(question, packages):
    folders = (packages / question["package"] / question["root"], Path("/", question["root"]))
    return next((folder for folder in folders if (folder / question["page"]).is_file()), None)


async def accuracy(web, home, packages):
    print("site                 questions  page  site  site with also, and its median characters")
    for package, group in groupby(QUESTIONS, lambda question: question["package"]):
        questions = list(group)
        if not (folder := folder_of(questions[0], packages)):
            print(f"{package:20} not installed")
            continue
        in_page, alone, rephrased = [], [], []
        with serve_folder(folder) as base:
            await web.pull(f"{base}/index.html", out=home / package, max_pages=2000)
            for question in questions:
                for texts, also in ((alone, []), (rephrased, question["also"])):
                    found = await web.query(question["question"], also=also, folder=home / package)
                    texts.append("\n".join(passage.text for passage in found.results))
                [page] = await web.fetch(f"{base}/{question['page']}", query=question["question"], max_chars=BUDGET)
                in_page.append(page.content)
        hits = "".join(f"{sum(map(answers, questions, texts)):6}" for texts in (in_page, alone, rephrased))
        print(f"{package:20} {len(questions):9}{hits} {median(map(len, rephrased)):6.0f}")


async def main(part="", packages="."):
    if part != "answers":
        one_page()
        with environment() as home:
            async with Web() as web:
                await large_index(web, home)
    if part != "speed":
        with environment() as home:
            async with Web() as web:
                await accuracy(web, home, Path(packages))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
