"""PDF manuals beside pymupdf4llm: what is kept of their code and words, how fast, and the memory of 1,000 pages.

Needs Debian's r-doc-pdf, gnuplot-doc, libtasn1-doc and bzip2-doc. PyMuPDF is the independent reader. The peer is slow,
so only some pages from the middle of each manual are converted: `pdf.py [PAGES]`.

  code:  of the lines in a fixed-width font that have another such above or below, those found in a fenced block
  steps: of the changes of indentation between two such lines, those that go the same way in the block
  words: of the words between the top and bottom tenth of each page, those found in the markdown
"""

import gzip
import re
import sys
import tempfile
import time
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from unicodedata import normalize

import pymupdf
import pymupdf4llm
from rig import DOCS, environment, peak_memory, program

from webpith.content.files.pdf import read_pdf

R_MANUALS = Path("/usr/share/R/doc/manual")
MANUALS = [R_MANUALS / "R-exts.pdf", R_MANUALS / "R-intro.pdf", DOCS / "gnuplot/gnuplot.pdf"]
MANUALS += [DOCS / "libtasn1-doc/libtasn1.pdf", DOCS / "bzip2/manual.pdf.gz"]
TYPEWRITER = re.compile(r"mon[ol]|courier|(?:cm|sf)\w*tt", re.I)
READERS = {
    "webpith": lambda path: read_pdf(path.read_bytes()).markdown,
    "pymupdf4llm": lambda path: pymupdf4llm.to_markdown(path, use_ocr=False),
}


def excerpt(manual, count, path):
    body = manual.read_bytes()
    with pymupdf.open(stream=gzip.decompress(body) if manual.suffix == ".gz" else body) as file:
        first = max((len(file) - count) // 2, 0)
        file.select(range(first, min(first + count, len(file))))
        file.save(path, garbage=1)
    return path


def signs(text):
    return re.sub(r"[\s'`‘’\"“”]", "", normalize("NFKC", text)).replace("−", "-")


def words(text):
    return Counter(re.findall(r"[^\W_]+", normalize("NFKC", text).casefold()))


def printed(page):
    """The page's words, and its listings as (indentation, signs) for each line."""
    lines = []
    for block in page.get_text("rawdict")["blocks"]:
        for line in block.get("lines", ()):
            if abs(line["bbox"][3] / page.rect.height - 0.5) < 0.4:
                lines.append(line)
    texts = ["".join(char["c"] for span in line["spans"] for char in span["chars"]) for line in lines]
    rows = []
    for _, level in groupby(zip(lines, texts, strict=True), lambda pair: round(pair[0]["spans"][0]["origin"][1])):
        level = list(level)
        spans = [span for line, _ in level for span in line["spans"]]
        inked = [(char["bbox"][0], span["font"]) for span in spans for char in span["chars"] if char["c"].strip()]
        if inked:
            is_code = all(TYPEWRITER.search(font) for _, font in inked)
            rows.append((is_code, inked[0][0], signs("".join(text for _, text in level))))
    runs = ([row[1:] for row in run] for is_code, run in groupby(rows, lambda row: row[0]) if is_code)
    return words(re.sub(r"\S+-\n\S+", "", "\n".join(texts))), [run for run in runs if len(run) > 1]


def steps(lines, least):
    return [(a, b, right > left) for (left, a), (right, b) in pairwise(lines) if abs(right - left) >= least]


def tally(path, markdown, found, asked):
    blocks = re.findall(r"(?ms)^```+[^\n]*\n(.*?)^```", markdown)
    fenced = [(len(line) - len(line.lstrip()), signs(line)) for line in "".join(blocks).splitlines() if line.strip()]
    fenced_signs, fenced_steps, all_words = {text for _, text in fenced}, set(steps(fenced, 1)), Counter()
    for page_words, listings in map(printed, pymupdf.open(path)):
        all_words += page_words
        for listing in listings:
            asked.update(code=len(listing), steps=len(steps(listing, 2)))
            found.update(code=sum(text in fenced_signs for _, text in listing))
            found.update(steps=sum(step in fenced_steps for step in steps(listing, 2)))
    asked.update(words=all_words.total())
    found.update(words=(all_words & words(markdown)).total())


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        paths = [excerpt(manual, count, Path(folder, f"{index}.pdf")) for index, manual in enumerate(MANUALS)]
        pages = sum(len(pymupdf.open(path)) for path in paths)
        print(f"| {pages} pages | Code | Steps | Words | ms a page | CPU ms a page |\n|---|---|---|---|---|---|")
        for name, read in READERS.items():
            wall, cpu = time.perf_counter(), time.process_time()
            results = [read(path) for path in paths]
            times = [time.perf_counter() - wall, time.process_time() - cpu]
            found, asked = Counter(), Counter()
            for path, markdown in zip(paths, results, strict=True):
                tally(path, markdown, found, asked)
            cells = [f"{found[kind] / asked[kind]:.1%}" for kind in ("code", "steps", "words")]
            print("|", " | ".join([name, *cells, *(f"{1000 * spent / pages:.1f}" for spent in times)]), "|")
        long = excerpt(R_MANUALS / "fullrefman.pdf", 1000, Path(folder, "long.pdf"))
        with environment():
            megabytes, _, _ = peak_memory([program("webpith"), "fetch", long, "--max-chars", "100", "--timeout", "100"])
        print(f"\nPeak memory for 1,000 pages: {megabytes:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
