"""CPU for HTML to markdown, beside rs-trafilatura and trafilatura where they are installed.

usage: extraction.py [FOLDER]      a folder of *.html.gz; default ../shared/pages/wcxb

The extractors take turns on each page, so that noise hits all alike. Accuracy is not measured here, since the model
was trained on these pages: training/train.py cross-validates it.
"""

import gzip
import sys
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, median

from webpith.content.html import extract
from webpith.content.html.choose import choose
from webpith.content.html.prepare import prepare

URL = "https://site.example/a/page"


def extractors():
    found = {"webpith": lambda html: extract(html, URL).markdown}
    if find_spec("rs_trafilatura"):
        import rs_trafilatura

        options = {"output_markdown": True, "include_links": True}
        found["rs-trafilatura"] = lambda html: rs_trafilatura.extract(html, url=URL, **options)
    if find_spec("trafilatura"):
        import trafilatura

        markdown = {"output_format": "markdown", "include_links": True, "include_comments": False}
        found["trafilatura"] = lambda html: trafilatura.extract(html, url=URL, **markdown)
    return found


def cpu_ms(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return (time.process_time() - start) * 1000


def main(folder):
    files = sorted(folder.glob("*.html.gz"))[::2]
    if not files:
        sys.exit(f"No *.html.gz in {folder}.")
    functions, spent = extractors(), defaultdict(list)
    for function in functions.values():
        function("<h1>Warm up</h1><p>The first call loads the model.</p>")
    for file in files:
        html = gzip.decompress(file.read_bytes()).decode(errors="replace")
        for name, function in functions.items():
            spent[name].append(cpu_ms(function, html))
        spent["webpith's choice alone"].append(cpu_ms(choose, prepare(html, URL)))
    print(f"{len(files)} pages; CPU ms a page\n{'':24}{'mean':>8}{'median':>8}{'/ webpith':>11}")
    for name, times in spent.items():
        print(f"{name:24}{mean(times):8.1f}{median(times):8.1f}{mean(times) / mean(spent['webpith']):11.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared/pages/wcxb")
