"""How many true quotations `check` passes, and how many tampered ones, on real pages.

Quotations are cut from the text of each page's paragraphs as lxml reads it, not from webpith's markdown.
The true ones are cut at random, so some lose a denial of their own clause, and `check` must refuse many of those.
Two figures are given: for all, and for those with no denial beside a cut. No label comes from webpith's code.
usage: quotes.py [SEED]
"""

import asyncio
import html
import random
import re
import sys
from collections import Counter

import lxml.html
from rig import DOCS, environment, serve_folder

from webpith import Web

SITES = ("python3.11/html/library", "postgresql-doc-15/html", "python-django-doc/html/topics", "git-doc")
PAGES_A_SITE, SENTENCES_A_PAGE = 15, 10
STYLES = (
    "It says “{quote}” ([source]({url})).",
    "According to [the manual]({url}), “{quote}”.",
    "It says “{quote}”[^{n}].\n\n[^{n}]: {url}",
    "It says “{quote}” [{n}].\n\n[{n}] {url}",
    "> {quote}\n>\n> — [source]({url})",
)
STRIKES = (
    "<del>{}</del>",
    "<s>{}</s>",
    "<strike>{}</strike>",
    '<span style="text-decoration: line-through">{}</span>',
    '<span class="old">{}</span>',
)
# Five plain words follow, so that the denial's clause surely goes on.
DENIAL = re.compile(
    r"(?:\b(?:(?<!or )not(?! only| just)|never|no longer|cannot|without)|n[’']t) "
    r"(?=(?:(?!(?:and|but|if|when|unless|until|because|since|so|as|is|are|will|then|which|where|except)\b)[a-z]+ ){5})"
)
RULED_OUT = re.compile(r"\b(?:instead of|rather than|prevent\w* (?:\w+ ){1,4}from) (?=[a-z]+ing(?: [a-z]+){4})")
ANY_DENIAL = re.compile(
    r"\b(?:not?|nor|never|none|nothing|cannot|without|\w+n[’']t|instead of|rather than|prevent\w*)\b", re.I
)
DOUBTFUL = "random cut beside a denial"
INSIDE_A_NAME = re.compile(r"(?<=[a-z])[-/](?=[a-z])|(?<=\d)\.(?=\d)")


def is_paired(text):
    return text.count("“") == text.count("”")


def sentences(path):
    for paragraph in lxml.html.parse(str(path)).iter("p"):
        for sentence in re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", " ".join(paragraph.text_content().split())):
            if 8 <= len(sentence.split()) <= 60 and is_paired(sentence):
                yield sentence


def true_form(sentence, chance):
    words, kind = sentence.split(), chance.choice(["whole", "whole", "part", "ellipsis", "typography"])
    if "“" in sentence or kind == "typography":
        return sentence.replace("'", "’").replace("“", "‘").replace("”", "’").replace(" ", "  ", 1)
    if kind == "part":
        start = chance.randrange(len(words) - 6)
        return " ".join(words[start : start + chance.randint(6, 14)])
    return " ".join([*words[:4], "…", *words[-4:]]) if kind == "ellipsis" and len(words) > 11 else sentence


def cuts_off_a_denial(sentence, quotation):
    """A cut stands just before a denial, or after one with no comma, colon or semicolon in between."""
    for run in quotation.split(" … "):
        before, found, after = sentence.partition(run)
        if found and (ANY_DENIAL.search(re.split("[,;:]", before)[-1]) or ANY_DENIAL.match(after.lstrip())):
            return True
    return False


def tampered_form(sentence, chance):
    words, at = sentence.split(), chance.randrange(1, len(sentence.split()) - 2)
    forms = {
        "number": re.sub(r"\d+", lambda number: str(int(number[0]) + 1), sentence, count=1),
        "dropped not": re.sub(r"\b(?:[Nn]ot|[Nn]ever|[Nn]o) ", "", sentence, count=1),
        "not behind an ellipsis": sentence.replace(" not ", " … ", 1),
        "added not": re.sub(r"\b(is|are|will|should|must) ", r"\1 not ", sentence, count=1),
        "dropped word": " ".join(words[:at] + words[at + 1 :]),
        "other word": " ".join([*words[:at], "always", *words[at + 1 :]]),
        "swapped words": " ".join([*words[:at], words[at + 1], words[at], *words[at + 2 :]]),
    }
    return chance.choice([(kind, text) for kind, text in forms.items() if text != sentence and is_paired(text)])


def cut_forms(sentence, chance):
    """Every word is the page's, and the cut changes the sense."""
    if denial := DENIAL.search(sentence):
        before, after = sentence[: denial.start()].split(), sentence[denial.end() :].split()
        denied = " ".join(after[chance.randrange(3) :][:6])
        yield "start behind a denial", denied
        if len(before) > 4:
            yield "denial in a long ellipsis", f"{' '.join(before[:3])} … {denied}"
    if ruled_out := RULED_OUT.search(sentence):
        yield "start behind a denial", " ".join(sentence[ruled_out.end() :].split()[:6])
    if low := re.search(r"^(?:\S+ ){3,}?\d+(?= (?:to|through) \d)", sentence):
        yield "end inside a flag, path or number", low[0]
    if verb := re.search(r"^(?:\S+ ){2,}?(?:is|are|does|do|will|should|must)(?= not (?!only))", sentence):
        yield "end before a denial", verb[0]
    if cut := INSIDE_A_NAME.search(sentence, 20, len(sentence) - 20):
        yield "end inside a flag, path or number", sentence[: cut.start()]
        yield "start inside a flag, path or number", sentence[cut.end() :]


def page_cases(path, chance):
    known = sorted(set(sentences(path)))
    for sentence in chance.sample(known, min(SENTENCES_A_PAGE, len(known))):
        true = true_form(sentence, chance)
        yield DOUBTFUL if cuts_off_a_denial(sentence, true) else "true", true
        kind, text = tampered_form(sentence, chance)
        # A change can make words that the page really has, in another sentence or in this one.
        if not any(text in real for real in known if real != sentence or "not" not in kind):
            yield kind, text
        for kind, text in cut_forms(sentence, chance):
            if sum(real.lower().count(text.rpartition(" … ")[2].lower()) for real in known) == 1 and "“" not in text:
                yield kind, text


def write_struck_page(path, real_page, chance):
    """A real page's sentences, each with three words struck out in one of the ways. Returns the cases."""
    known = sorted({sentence for sentence in sentences(real_page) if "“" not in sentence})
    paragraphs, cases = [], []
    for sentence in chance.sample(known, min(2, len(known))):
        words = html.escape(sentence).split()
        struck = chance.choice(STRIKES).format(" ".join(words[2:5]))
        paragraphs.append(f"<p>{' '.join([*words[:2], struck, *words[5:]])}</p>")
        cases.append(("struck words", sentence))
    style = "<style>.old { text-decoration: line-through }</style>"
    path.write_text(f"<meta charset=utf-8>{style}<main>{''.join(paragraphs)}</main>", encoding="utf-8")
    return cases


async def judge(web, url, cases, chance):
    for number, (kind, text) in enumerate(cases, 1):
        quotes = (await web.check(chance.choice(STYLES).format(quote=text, url=url, n=number))).quotes
        verdict = quotes[0].verdict if quotes else "missed"
        if (verdict == "exact") != (kind in ("true", DOUBTFUL)):
            print(f"{kind}, but {verdict}: {text}\n    {quotes and quotes[0].found}")
        yield kind, verdict


async def main(seed):
    chance, verdicts = random.Random(seed), Counter()
    with environment() as home, serve_folder(DOCS) as base, serve_folder(home) as own_base:
        async with Web() as web:
            for site in SITES:
                pages = [path for path in sorted((DOCS / site).glob("*.html")) if path.stat().st_size > 30_000]
                for path in chance.sample(pages, min(PAGES_A_SITE, len(pages))):
                    copy = home / f"{verdicts.total()}.html"
                    for url, cases in (
                        (f"{base}/{path.relative_to(DOCS).as_posix()}", list(page_cases(path, chance))),
                        (f"{own_base}/{copy.name}", write_struck_page(copy, path, chance)),
                    ):
                        verdicts.update([outcome async for outcome in judge(web, url, cases, chance)])
    for (kind, verdict), count in sorted(verdicts.items()):
        print(f"{kind:36} {verdict:10} {count}")
    true, doubtful = (sum(n for (kind, _), n in verdicts.items() if kind == name) for name in ("true", DOUBTFUL))
    passed = sum(n for (kind, verdict), n in verdicts.items() if kind not in ("true", DOUBTFUL) and verdict == "exact")
    for name, exact, total in (
        ("untampered, all", verdicts["true", "exact"] + verdicts[DOUBTFUL, "exact"], true + doubtful),
        ("untampered, with no denial beside a cut", verdicts["true", "exact"], true),
    ):
        print(f"{name}: {exact} of {total} pass ({exact / total:.1%})")
    print(f"tampered: {passed} of {verdicts.total() - true - doubtful} pass")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1))
