"""Fit the weights that turn a passage's signals into its score, and write them to weights.json.

usage: ranking.py DOCS

DOCS/<package> holds each package of benchmarks/passages_questions.jsonl unpacked (apt-get download NAME; dpkg -x).
All manuals but LEFT_OUT, the little-known one, are used. About a minute.

Each question is one example: the candidates that webpith would score for it, and which of them hold the
answer. The weights maximise the probability that a softmax over the scores gives to those, by Newton's method.
"""

import json
import sqlite3
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from webpith.content.html import extract
from webpith.content.markdown.links import drop_links
from webpith.content.passages import Question, prepare_entries, split, terms
from webpith.content.passages.choice import release_notes_bias
from webpith.content.passages.cutting import EXCERPT_CHARS
from webpith.content.passages.entries import bag_of
from webpith.content.passages.fusion import favour_good_pages, favour_neighbours
from webpith.content.passages.meaning import Bag
from webpith.content.passages.ranking import fields
from webpith.content.passages.scoring import Signals, measure
from webpith.content.passages.words import parse_query
from webpith.document import Document
from webpith.operations.query.retrieval import retrieve
from webpith.operations.query.selection import Selection
from webpith.system.store import documents

ROOT = Path(__file__).parents[1]
OUT = ROOT / "src/webpith/content/passages/data/weights.json"
LEFT_OUT = "knot-doc"
RIDGE = 0.1
ROUNDS = 14


class Example(NamedTuple):
    signals: np.ndarray
    is_answer: np.ndarray
    adjust: Callable[[np.ndarray], np.ndarray]


def examples(labelled: dict, bag: Bag, texts: list[str], adjust: Callable, rarities=None) -> Iterator[Example]:
    def flat(text: str) -> str:
        return " ".join(terms(drop_links(text)))

    answers = [flat(answer) for answer in labelled["answers"]]
    is_answer = np.array([any(answer in text for answer in answers) for text in map(flat, texts)])
    if is_answer.any():
        signals = measure(parse_query(labelled["question"]), bag, texts, rarities)[0]
        yield Example(np.array(astuple(signals), float).T, is_answer, adjust)


def within_page(labelled: dict, page: Document) -> Iterator[Example]:
    passages = split(page, EXCERPT_CHARS)
    texts = [passage.readable for passage in passages]
    return examples(labelled, Bag(*fields(passages, texts)), texts, favour_neighbours)


def across_pages(labelled: dict, index: sqlite3.Connection) -> Iterator[Example]:
    question = Question(labelled["question"])
    found = retrieve(index, question, Selection("host = ?", ("." + labelled["package"],)))
    biases = np.array([release_notes_bias(candidate.page, question) for candidate in found.candidates])
    pages = np.unique([candidate.page for candidate in found.candidates], return_inverse=True)[1]
    entries = [candidate.entry for candidate in found.candidates]

    def adjust(scores: np.ndarray) -> np.ndarray:
        return favour_good_pages(scores + biases, pages)

    return examples(labelled, bag_of(entries), [entry.text for entry in entries], adjust, found.rarities)


def fit(all_examples: list[Example]) -> dict[str, float]:
    names = Signals.__struct_fields__
    weights = np.zeros(len(names))
    for _ in range(ROUNDS):
        gradient, curvature = RIDGE * weights, RIDGE * np.eye(len(names))
        for signals, is_answer, adjust in all_examples:
            scores = adjust(signals @ weights).astype(float)
            odds = np.exp(scores - scores.max())
            believed, wanted = odds / odds.sum(), odds * is_answer / (odds @ is_answer)
            centred = signals - believed @ signals
            gradient += (believed - wanted) @ signals
            curvature += (centred.T * believed) @ centred
        step = np.linalg.solve(curvature, gradient)
        weights -= step * min(1, 2 / np.abs(step).max())  # whole steps overshoot at first
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def main(docs: Path) -> None:
    lines = (ROOT / "benchmarks/passages_questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [question for question in map(json.loads, lines) if question["package"] != LEFT_OUT]
    index = sqlite3.connect(":memory:")
    for step in (step for migration in documents.MIGRATIONS for step in migration):
        step(index) if callable(step) else index.execute(step)
    pages = {}
    for package, root in dict.fromkeys((question["package"], question["root"]) for question in questions):
        folder = docs / package / root
        for path in sorted(filter(Path.is_file, folder.rglob("*.html"))):
            url = f"http://{package}/{path.relative_to(folder).as_posix()}"
            if "/_modules/" not in url:  # Sphinx's listings of source code
                pages[url] = extract(path.read_bytes(), url).document
                documents.add(index, "docs", documents.PulledPage(url, url, "", prepare_entries(pages[url])), "", 0)
    weights = {
        "within_pages": fit(
            [e for q in questions for e in within_page(q, pages[f"http://{q['package']}/{q['page']}"])]
        ),
        "across_pages": fit([example for question in questions for example in across_pages(question, index)]),
    }
    OUT.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
