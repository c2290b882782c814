"""Find a draft's quotations, and the source that each one cites. Pure.

The draft is cut into blocks. A block quote is one quotation; in any other block, quote marks are paired. A quotation
takes the citations right behind it, else the nearest in its sentence or block, else a source line below the block or a
lead-in above it. Searches run on `prose`, the draft with its code blanked out, and the words are taken from `draft`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec import Struct

from .citations import Citation, References
from .marks import Span, pair_marks
from .prose import blank, read_prose
from .tokens import count_words

SHORTEST_UNCITED = 4
"""Fewer words than this, with no citation in their sentence, are a term or a label, not a quotation."""

_MOST_PARAGRAPHS = 6  # between one pair of quote marks
_ATTRIBUTION_WORDS = 8
_BLOCK = re.compile(
    r"(?P<quoted>^[ \t]*(?:[-*+] +|\d+[.)] +)?>.*\n?(?:[ \t]*>.*\n?|(?!http|source)[a-z].*\n?)*)"
    r"|^[ \t]*\S.*\n?(?:(?![ \t]*(?:[>|#]|[-*+] |\d+[.)] |\[\^?\w+\][: ]))[ \t]*\S.*\n?)*",
    re.M,
)
_QUOTE_PREFIX = re.compile(r"^[ \t]*(?:[-*+] +|\d+[.)] +)?(?:> ?)+", re.M)
_CALLOUT = re.compile(r"\s*(?:\[!\w+\]|\*\*(?:Note|Tip|Warning|Important|Caution):?\*\*)")
_ATTRIBUTION = re.compile(
    r"[ \t*_]*(?:[—–―]|-{1,2} ?(?=[\[<]|http)|-- |(?:[-+] [*_]*)?\(?(?:Sources?\**:|URL\**:|From \[))", re.I
)
_NAMED_AUTHOR = re.compile(r"(?<=[.!?]) +(?:[—–]|--) ?(?:[A-Z][\w.'’-]*,? ){1,5}\(?\Z")
_PART_END = re.compile(r"[).]*[ \t]*\n[ \t]*>[ \t]*\n")
_UNDER_A_LEAD_IN = re.compile(r"[ \t]*(?:[-*+] |\d+[.)] |[*_]*[\"“>])")
_JOINT = re.compile(r"[\s*_(（,.。;:—–^-]*(?:<sup>|(?:see|source|from|via|per)\b:?\s*)?", re.I)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?][\"”)*_]*\s+(?=[^a-z\s])|。")


class Quotation(Struct):
    text: str
    line: int
    sources: list[str]


class _Block(Struct):
    start: int
    end: int
    is_quoted: bool
    citations: list[Citation]


def find_quotations(draft: str) -> list[Quotation]:
    draft, prose = read_prose(draft)
    references = References(prose)
    prose = blank(prose, references.link_definitions)
    blocks = list(_blocks(prose, references))
    newlines = [match.start() for match in re.finditer("\n", draft)]
    quotations = []
    lead_in: list[Citation] = []
    for index, block in enumerate(blocks):
        previous = blocks[index - 1] if index and not blocks[index - 1].is_quoted else None
        if previous and _sources(previous.citations):
            introduces = prose[previous.start] == "#" or prose[previous.start : previous.end].rstrip("\n *")[-1:] == ":"
            is_in_list = lead_in and _UNDER_A_LEAD_IN.match(prose, previous.start)
            lead_in = previous.citations[-1:] if introduces or block.is_quoted else lead_in if is_in_list else []
        if not _UNDER_A_LEAD_IN.match(prose, block.start):
            lead_in = []
        below = blocks[index + 1] if index + 1 < len(blocks) else None
        around = _sources(_source_below(prose, below, may_be_prose=block.is_quoted and not lead_in) or lead_in)
        if block.is_quoted and _is_one_quotation(prose, block):
            end, own = _attribution(prose, block)
            text = _QUOTE_PREFIX.sub("", draft[block.start : end]).strip()
            sources = _sources(own) or around or _sources(block.citations[-1:])
            found = [(block.start, text, sources)] if count_words(text) else []
        else:
            found = list(_inline_quotations(draft, prose, block))
        for start, text, sources in found:
            quotations.append(Quotation(text, bisect_left(newlines, start) + 1, sources or around))
    return quotations


def _blocks(prose: str, references: References) -> Iterator[_Block]:
    """Paragraphs, rows and items. Those within one pair of quote marks are one, and two block quotes are two."""
    blocks = [
        _Block(*match.span(), bool(match["quoted"]), references.citations(prose, *match.span()))
        for match in _BLOCK.finditer(prose)
    ]
    done = 0
    for index, block in enumerate(blocks):
        if block.start < done:
            continue
        if block.is_quoted:
            yield from _separately_cited(prose, block)
            continue
        whole = joined = block
        unclosed = _paired(prose, block)[1]
        if unclosed and all(cited.start < unclosed[0] or cited.text for cited in block.citations):
            for following in blocks[index + 1 : index + _MOST_PARAGRAPHS]:
                joined = _Block(block.start, following.end, False, joined.citations + following.citations)
                if following.is_quoted or not _paired(prose, joined)[1]:
                    whole = block if following.is_quoted else joined
                    break
        done = whole.end
        yield whole


def _separately_cited(prose: str, block: _Block) -> Iterator[_Block]:
    start, first = block.start, 0
    for index, cited in enumerate(block.citations if _attribution(prose, block)[1] else ()):
        if cited.sources and (gap := _PART_END.match(prose, cited.end, block.end)):
            part = _Block(start, gap.end(), True, block.citations[first : index + 1])
            is_last = _ATTRIBUTION.match(_QUOTE_PREFIX.sub("", prose[gap.end() : gap.end() + 20]))
            if not is_last and _attribution(prose, _Block(max(start, cited.start - 200), gap.end(), True, [cited]))[1]:
                yield part
                start, first = part.end, index + 1
    yield _Block(start, block.end, True, block.citations[first:])


def _paired(prose: str, block: _Block) -> tuple[list[Span], list[int]]:
    markup = [
        span
        for cited in block.citations
        if cited.text
        for span in ((cited.start, cited.text[0]), (cited.text[1], cited.end))
    ]
    # A link's title is no quotation.
    spans, unclosed = pair_marks(blank(prose[block.start : block.end], markup, "_", block.start))
    return [(block.start + start, block.start + end) for start, end in spans], [block.start + at for at in unclosed]


def _quoted_spans(prose: str, block: _Block) -> list[Span]:
    """A quotation whose closing mark was forgotten ends at the next citation or quotation."""
    spans, unclosed = _paired(prose, block)
    stops = sorted([*unclosed, *(start for start, _ in spans), *(cited.start for cited in block.citations), block.end])
    return sorted(spans + [(at, stops[bisect_left(stops, at + 1)]) for at in unclosed])


def _inline_quotations(draft: str, prose: str, block: _Block) -> Iterator[tuple[int, str, list[str]]]:
    spans = _quoted_spans(prose, block)
    starts = [start for start, _ in spans]

    def is_inside(cited: Citation) -> bool:
        index = bisect_left(starts, cited.start) - 1
        return index >= 0 and cited.end <= spans[index][1]

    citations = [cited for cited in block.citations if cited.sources and not is_inside(cited)]
    positions = [cited.start for cited in citations]
    sentences = [found.end() for found in _SENTENCE_END.finditer(prose, block.start, block.end)]
    claimed: set[int] = set()  # citations that stand right behind a quotation belong to it

    def in_one_sentence(first: int, last: int) -> bool:
        return bisect_right(sentences, first) == bisect_right(sentences, last)

    for index, (start, end) in enumerate(spans):
        words = re.sub(r"\n\s*\n\s*[\"“]", " ", _QUOTE_PREFIX.sub("", draft[start:end]))
        text = " ".join(re.sub(r"[\"”“»«」』'’(]\Z", "", words[1:]).split())
        split = bisect_left(positions, start)
        before, after = citations[split - 1] if split else None, citations[split : split + 8]
        attached = [before] if before and before.end >= end else _run_of_citations(prose, end, after)
        claimed.update(cited.start for cited in attached)
        shortest = 1
        if not attached:
            following = _run_of_citations(prose, after[0].start, after) if after else []
            is_claimed = before is not None and before.start in claimed
            next_quotation = spans[index + 1][0] if index + 1 < len(spans) else None
            follows = bool(following) and in_one_sentence(end - 1, following[0].start)
            leads = before is not None and not is_claimed and in_one_sentence(before.end, start)
            shortest = 2 if leads or follows else SHORTEST_UNCITED
            if before and leads:
                # In `[A] says "x" while [B] says "y"`, B leads the next quotation.
                leads_next = follows and next_quotation and following[0].start < next_quotation
                attached = [before, *following] if follows and not leads_next else [before]
            elif follows or not before or (following and is_claimed and not next_quotation):
                attached = following
            else:
                attached = [before]
        if count_words(text) >= shortest:
            yield start, text, _sources(attached)


def _run_of_citations(prose: str, position: int, citations: list[Citation]) -> list[Citation]:
    """Those that follow a position with only punctuation between them, unless one opens the next sentence."""
    run = []
    for cited in citations:
        if not _JOINT.fullmatch(prose, min(position, cited.start), cited.start):
            break
        opens_sentence = cited.text and re.search(r"[.!?][\"”]?\s+$", prose[max(position - 2, 0) : cited.start])
        if opens_sentence and re.match(r"(?:'s)?[ ,]+\w", prose[cited.end : cited.end + 9]):
            break
        run.append(cited)
        position = cited.end
    return run


def _is_one_quotation(prose: str, block: _Block) -> bool:
    """False for a block quote that is a callout, or in which quote marks say where the quoted words end."""
    end, own = _attribution(prose, block)
    if _CALLOUT.match(_QUOTE_PREFIX.sub("", prose[block.start : block.end])):
        return bool(own) and end > block.start and prose[end - 1] == "\n"
    spans = _paired(prose, block)[0]
    if not spans or _QUOTE_PREFIX.sub("", prose[block.start : spans[0][0]]).strip(" *_"):
        return True
    outside = blank(prose[block.start : end], [span for span in spans if span[1] <= end], offset=block.start)
    outside = blank(outside, [(c.start, c.end) for c in block.citations if c.end <= end], offset=block.start)
    if not (others := count_words(outside)):
        return False
    rest = prose[spans[0][1] : end].strip(" \n>*_.")
    names_speaker = rest[:1] in "—–-([" or prose[spans[0][1] - 2] == ","
    is_term = count_words(prose[slice(*spans[0])]) < SHORTEST_UNCITED
    return is_term or not names_speaker or others > _ATTRIBUTION_WORDS * len(spans)


def _source_below(prose: str, below: _Block | None, *, may_be_prose: bool) -> list[Citation]:
    """The citations of a following paragraph that only names a source."""
    if not below or below.is_quoted or not below.citations or prose[below.start : below.end].rstrip().endswith(":"):
        return []
    first, last = below.citations[0], below.citations[-1]
    is_bare = not count_words(prose[below.start : first.start] + prose[last.end : below.end])
    is_list_of_sources = not first.text and prose[first.start] == "[" and len(below.citations) > 1
    names_source = is_bare or _ATTRIBUTION.match(prose, below.start)
    return below.citations[:3] if (names_source and not is_list_of_sources) or may_be_prose else []


def _attribution(prose: str, block: _Block) -> tuple[int, list[Citation]]:
    """Where a block quote's words end, and the citations behind them."""
    text = prose[block.start : block.end].rstrip("\n> ")
    end = block.start + len(text)
    last_line = block.start + text.rfind("\n") + 1
    prefix = _QUOTE_PREFIX.match(prose, last_line)
    if last_line > block.start and prefix and _ATTRIBUTION.match(prose, prefix.end()):
        end = last_line
    else:
        for cited in reversed(block.citations):
            before = prose[max(cited.start - 12, 0) : cited.start]
            joint = re.search(r"(?:\s*(?:[—–(]|--?|Source:)|\n[ >]*)?\s*$", before)
            ends_sentence = before.rstrip().endswith((".", "!", "?", '"', "”"))
            joint = _NAMED_AUTHOR.search(prose, max(cited.start - 80, block.start), cited.start) or joint
            # A link that ends the last sentence is part of the quoted words.
            is_quoted_link = cited.text and not ends_sentence and joint and not joint[0].strip(" ")
            if count_words(prose[cited.end : end]) or is_quoted_link or not joint:
                break
            end = max(cited.start - len(joint[0]), block.start)
    return end, [cited for cited in block.citations if cited.start >= end]


def _sources(citations: list[Citation]) -> list[str]:
    return list(dict.fromkeys(source for cited in citations for source in cited.sources))
