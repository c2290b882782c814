"""Train the model that chooses the main content, and cross-validate it on folds split by site.

usage: python training/train.py [--pages FOLDER] [--manuals FOLDER] [--folds N] [--output FILE]
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the matrices are small, and one thread gives the same sums every time

import argparse
from pathlib import Path
from zlib import crc32

import corpus
import numpy as np
from learner import fit
from scores import Scores

from webpith.content.html import Extraction
from webpith.content.html.choose import choose
from webpith.content.html.choose.network import MODEL_FILE, Network
from webpith.content.html.prepare import prepare


def score(scores: Scores, page: corpus.Page, network: Network) -> None:
    prepared = prepare(page.html, page.url)
    if not prepared.wall:
        prepared.left_out = choose(prepared, network)
    extraction = Extraction(prepared)
    scores.add(page, extraction.text, is_noted=bool(extraction.notes))


def save(path, weights):
    fields = [
        (name, array.dtype if name == "vocabulary" else np.float16, array.shape) for name, array in weights.items()
    ]
    np.save(path, np.array(tuple(weights.values()), fields))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=Path, default=Path(__file__).resolve().parents[2] / "shared/pages")
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--folds", type=int, default=5, help="0 skips the cross-validation")
    parser.add_argument("--output", type=Path, default=MODEL_FILE)
    options = parser.parse_args()
    if options.folds < 0 or options.folds == 1:
        parser.error("--folds must be 0, or at least 2")

    pages = [*corpus.labelled_pages(options.pages), *corpus.manual_pages(options.manuals)]
    examples = [example for page in pages for example in corpus.examples(page)]
    print(f"{len(pages)} pages, {len(examples)} examples", flush=True)
    weights = fit(examples, seed=0)
    save(options.output, weights)
    print(f"Wrote {options.output}", flush=True)

    def fold_of(site: str) -> int:
        return crc32(site.encode()) % options.folds

    scores = Scores()
    for fold in range(options.folds):
        network = Network(fit([example for example in examples if fold_of(example.site) != fold], seed=0))
        for page in pages:
            if fold_of(page.site) == fold:
                score(scores, page, network)
        print(f"Fold {fold + 1} of {options.folds} is scored", flush=True)
    if options.folds:
        scores.show()


if __name__ == "__main__":
    main()
