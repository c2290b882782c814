"""The training pages: three labelled sets, manuals labelled by their markup, and short versions of both."""

import gzip
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import labels
import numpy as np
from learner import Example

from webpith.content.html.choose.features import Features, describe
from webpith.content.html.choose.outline import Outline
from webpith.content.html.choose.prune import prune
from webpith.content.html.prepare import prepare

SETS = ("wcxb", "news", "multilingual")
PAGES_A_MANUAL = 25
MOST_MANUAL_BLOCKS = 600
SHORTENED_SHARE = 0.35
# By set or else by type of page; 1 for the rest. The rarer and harder kinds get more.
THINNED_COPIES = {"news": 5, "article": 2, "service": 3, "forum": 4, "product": 4, "collection": 4, "listing": 4}


@dataclass(frozen=True)
class Manual:
    """A Debian package of documentation. Its content is what `content` selects, less what `boilerplate` does."""

    package: str
    files: str
    site: str
    content: str
    boilerplate: str = "nav"


MANUALS = (
    Manual("python3.11-doc", "python3.11/html/**/*.html", "docs.python.org", "div.body"),
    Manual("postgresql-doc-15", "postgresql-doc-15/html/*.html", "postgresql.org", "body", ".navheader, .navfooter"),
    Manual("python-django-doc", "python-django-doc/html/[!_]*/**/*.html", "docs.djangoproject.com", "#yui-main"),
    Manual("git-doc", "git/html/git*.html", "git-scm.com", "#header, #content, #footnotes"),
    Manual("mkdocs-doc", "mkdocs/html/**/*.html", "mkdocs.org", "[role=main]"),
    Manual("python-attr-doc", "python-attr-doc/html/*.html", "attrs.org", "[role=main]"),
    Manual("cargo-doc", "cargo/doc/**/*.html", "docs.rs", "#main-content", ".out-of-band, .srclink"),
    Manual("sqlite3-doc", "sqlite3/**/*.html", "sqlite.org", "body", "body > .nosearch:first-of-type"),
    Manual(
        "apache2-doc",
        "apache2-doc/manual/[efjk][nrao]/**/*.html",
        "httpd.apache.org",
        "#page-content",
        "#quickview, .toplang",
    ),
)


@dataclass
class Page:
    source: str
    """One of `SETS`, or a manual's package."""
    label: dict
    """The set's own record: `url`, and either `text` and `type`, or `with` and `without`."""
    html: str | bytes

    @property
    def url(self) -> str:
        return self.label["url"] or ""

    @property
    def site(self) -> str:
        parts = (urlsplit(self.url).hostname or self.label["id"]).split(".")
        has_country_suffix = len(parts) > 2 and len(parts[-2]) <= 3 and len(parts[-1]) == 2
        return ".".join(parts[-3 if has_country_suffix else -2 :])


def labelled_pages(folder: Path) -> Iterator[Page]:
    for name in SETS:
        for line in gzip.decompress((folder / name / "labels.jsonl.gz").read_bytes()).splitlines():
            label = json.loads(line)
            html = gzip.decompress((folder / name / f"{label['id']}.html.gz").read_bytes())
            try:
                yield Page(name, label, html.decode())
            except UnicodeDecodeError:
                yield Page(name, label, html)


def manual_pages(folder: Path) -> Iterator[Page]:
    for manual in MANUALS:
        files = sorted(folder.glob(manual.files))
        if not files:
            raise SystemExit(f"No {manual.files} in {folder}: install Debian's {manual.package}.")
        random.Random(0).shuffle(files)
        pages = (_manual_page(manual, file, folder) for file in files)
        yield from (page for _, page in zip(range(PAGES_A_MANUAL), filter(None, pages), strict=False))


def _manual_page(manual: Manual, file: Path, folder: Path) -> Page | None:
    url, html = f"https://{manual.site}/{'/'.join(file.relative_to(folder).parts[2:])}", file.read_bytes()
    outline = Outline(prepare(html, url).body)
    if not outline.texts or outline.count > MOST_MANUAL_BLOCKS:
        return None
    keep = outline.inside(outline.matching(manual.content)) & ~outline.inside(outline.matching(manual.boilerplate))
    text = "\n".join(outline.block_text(block) for block in np.flatnonzero(keep))
    label = {"id": url, "url": url, "type": "documentation", "text": text}
    return Page(manual.package, label, html) if text else None


def examples(page: Page) -> list[Example]:
    """The page as an example, then altered copies of it. A page without text gives none."""
    prepared = prepare(page.html, page.url)
    outline = Outline(prepared.body)
    if not outline.texts:
        return []
    whole, rng = _labelled(page, outline, describe(outline, prepared)), random.Random(page.label["id"])
    if not (whole.labels > 0.5).any():
        return [whole]
    copies = THINNED_COPIES.get(page.source) or THINNED_COPIES.get(whole.page_type or "", 1)
    choices = [_thinned] * copies
    if whole.reference_words > 0 and rng.random() < SHORTENED_SHARE:
        choices.append(_shortened)
    return [whole, *(_copy(page, whole, choice(outline, whole, rng)) for choice in choices)]


def _labelled(page: Page, outline: Outline, features: Features) -> Example:
    blocks = [labels.words(outline.block_text(block)) for block in range(outline.count)]
    if "text" not in page.label:
        shares, weights = labels.from_snippets(blocks, page.label["with"], page.label["without"])
        return Example(page.site, None, features, shares, weights, 0)
    shares, weights = labels.from_text(blocks, page.label["text"]), np.array([*map(len, blocks)], float)
    if page.source == "wcxb" and page.label["type"] in ("article", "forum", "documentation"):
        weights[labels.cut_off(shares, features.sizes, features.markup_ids)] = 0
    return Example(page.site, page.label["type"], features, shares, weights, len(labels.words(page.label["text"])))


def _copy(page: Page, whole: Example, keep: np.ndarray) -> Example:
    """The example that the page gives with only some of its blocks."""
    prepared = prepare(page.html, page.url)
    before = Outline(prepared.body)
    keep[whole.features.headline] = True
    prune(before, keep)
    after = Outline(prepared.body)
    # A list that has lost items may now be folded, or no longer: a block without an original counts for nothing.
    originals = dict(zip(before.runs, before.block_of_run.tolist(), strict=True))
    old = np.array([originals.get(after.runs[run], -1) for run in after.block_edges[:-1]])
    shares, weights = whole.labels[old], whole.weights[old] * (old >= 0)
    length = whole.reference_words and int(shares @ weights) + 1
    return Example(page.site, whole.page_type, describe(after, prepared), shares, weights, length)


def _shortened(outline: Outline, whole: Example, rng: random.Random) -> np.ndarray:
    """Only the start of the content, and some of the boilerplate: the sets have few short pages."""
    is_content = whole.labels > 0.5
    before = np.cumsum(whole.weights * is_content) - whole.weights
    keep = is_content & (before < 10 ** rng.uniform(1, 2.5))
    keep[: np.flatnonzero(is_content)[0]] = keep[np.flatnonzero(is_content)[-1] + 1 :] = True
    for group in outline.groups[1:]:
        blocks = slice(outline.starts[group], outline.stops[group])
        if not is_content[blocks].any() and rng.random() < 0.3:
            keep[blocks] = False
    return keep


def _thinned(outline: Outline, whole: Example, rng: random.Random) -> np.ndarray:
    """The page less some of its parts: it cannot be learned by heart from its features."""
    content, rate = whole.weights * whole.labels, rng.uniform(0.05, 0.3)
    keep = np.array([rng.random() > rate / 3 for _ in range(outline.count)])
    for group in outline.groups[1:]:
        blocks = slice(outline.starts[group], outline.stops[group])
        if content[blocks].sum() < 0.4 * content.sum() and rng.random() < rate:
            keep[blocks] = False
    return keep
