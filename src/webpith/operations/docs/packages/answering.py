"""Answer from a package's indexes: a symbol with its definition, anything else with the best passages."""

import re
from collections.abc import Sequence

from webpith.content.passages import Candidate, Choice, Question
from webpith.content.passages.entries import Entry
from webpith.content.passages.ranking import Ranking
from webpith.content.symbols.linking import PRIVATE, PUBLIC

from .excerpts import excerpts, rank
from .index.layout import Part, name_parts
from .index.lookup import (
    ENCLOSING,
    OTHER_OWNER,
    UNKNOWN_OWNER,
    Match,
    describe,
    find_symbols,
    similar_names,
    symbol_name,
)
from .index.passages import Found, opening_passages, retrieve

_FULL_DOC = 250
"""A definition with less documentation than this gets the company of other passages."""
_LEAST_ROOM = 400
_IN_MODULE = 3.0
_MOST_OTHERS = 6
_REMOVAL = re.compile(r"(?i)remov|renam|deprecat")


def passage(heading: str, text: str, source: str) -> Candidate:
    return Candidate(Entry("", "", "", heading, "", text), source)


def answer(
    parts: Sequence[Part], question: Question, module: str, max_chars: int, more: Sequence[Candidate] = ()
) -> Choice:
    """`more` are passages from elsewhere, which compete with the indexes' own."""
    if not question.phrasings:
        return _overview(parts, module, max_chars)
    candidates, rarities = retrieve(parts, question)
    for candidate in candidates if module else ():
        candidate.bias += _IN_MODULE if name_parts(module)[-1] in name_parts(candidate.entry.heading)[:-1] else 0
    candidates += [
        Found(each.entry, each.page, each.source, each.bias, position=2 * at) for at, each in enumerate(more)
    ]

    def best_of(chosen: list[Found], room: int) -> Choice:
        return excerpts(chosen, rank(chosen, question, rarities if parts else None), room)

    name = symbol_name(question.text)
    matches = find_symbols(parts, name, module) if name else []
    is_plain_word = len(name) == 1 and name[0].isalpha() and name[0].islower()
    if not matches or matches[0].fit == OTHER_OWNER or (is_plain_word and matches[0].symbol.visibility != PUBLIC):
        if not name or is_plain_word:
            return best_of(candidates, max_chars)
        sections = [] if matches else [each for each in candidates if _is_section_on(each, name[-1])]
        removals = [] if sections else _removals(candidates, name[-1])
        newest_first = Ranking({at: -at for at in range(len(removals))})
        choice = excerpts(removals, newest_first, max_chars) if removals else best_of(sections or candidates, max_chars)
        _judge_mentions(choice, parts, name, matches, is_removed=bool(removals))
        return choice

    choice, best = _definition(matches, max_chars), matches[0]
    if best.fit == UNKNOWN_OWNER:
        choice.notes.insert(0, f"Nothing here is called `{name[-2]}`, so this is the likeliest `{name[-1]}`.")
    elif best.fit == ENCLOSING or (len(name) > 1 and name[-1] not in name_parts(best.name)):
        choice.notes.insert(0, f"No `{'.'.join(name)}` was found, so this is the nearest name.")
    shown = choice.passages[0]
    room = max_chars - shown.size
    rest = [each for each in candidates if each.source != shown.source and not _repeats(each, shown)]
    about = [each for each in rest if _is_section_on(each, name[-1])]
    if len(best.symbol.definition.doc) < _FULL_DOC and (is_plain_word or not best.symbol.definition.doc):
        qualified = ".".join(name_parts(best.name)[-2:])
        mention = re.compile(rf"\b{re.escape(qualified)}\b|[.`]{re.escape(name[-1])}[`(]")
        roles = ("guide",) if best.symbol.definition.doc else ("guide", "summary", "detail")
        public = (each for each in rest if each.role in roles and each.visibility == PUBLIC)
        about = about or [each for each in public if mention.search(each.entry.text)]
    if about and room > _LEAST_ROOM:
        others = best_of(about, min(room, max(max_chars // 2, _LEAST_ROOM)))
        choice.passages += others.passages
        choice.pointers = others.pointers
    choice.is_weak = not best.symbol.definition.doc and len(shown.entry.text) < 4 * _FULL_DOC
    choice.is_weak &= not any(each.role == "guide" for each in about)
    choice.is_definition = True
    return choice


def _repeats(candidate: Candidate, shown: Candidate) -> bool:
    return candidate.entry.text.rpartition("```\n\n")[2][:200] in shown.entry.text


def _is_section_on(candidate: Found, name: str) -> bool:
    words = name_parts(candidate.entry.heading.rpartition(" > ")[2].partition("(")[0])
    return candidate.role == "guide" and (words[-1:] == [name] or (name in words and not name.islower()))


def _removals(candidates: list[Found], name: str) -> list[Found]:
    """The changes that removed or deprecated a name, unless a guide still uses it."""
    mentions = [each for each in candidates if name in name_parts(each.entry.text)]
    if any(each.role == "guide" and not _REMOVAL.search(each.entry.text) for each in mentions):
        return []
    changes = [each for each in mentions if each.role == "change" and _REMOVAL.search(each.entry.text)]
    return sorted(changes, key=lambda each: each.position)[:2]  # an index has them newest first


def _definition(matches: list[Match], max_chars: int) -> Choice:
    best = matches[0]
    definition = best.symbol.definition
    twins = (each.symbol.definition for each in matches if each.symbol.definition.name == definition.name)
    definition.doc = definition.doc or next((twin.doc for twin in twins if twin.lends_doc), "")
    heading, text = describe(best, max_chars)
    whole = passage(heading, text, best.part.cite(definition.path, definition.line))
    choice = Choice([whole.within(max_chars)], is_weak=False)
    if choice.passages != [whole]:
        choice.notes.append(f"The definition goes on: `max_chars={len(text) + 1500}` gives all of it.")
    if best.symbol.visibility == PRIVATE and best.name in best.symbol.names:
        choice.notes.append("This name is private, and may change without notice.")
    others = [each.name for each in matches[1:] if each.rank[:5] == best.rank[:5] and each.symbol.visibility == PUBLIC]
    if others := [name for name in dict.fromkeys(others) if name != best.name and " " not in name]:
        rest = f", and {len(others) - _MOST_OTHERS} more" if len(others) > _MOST_OTHERS else ""
        choice.notes.append(f"Also of this name: {', '.join(others[:_MOST_OTHERS])}{rest}.")
    return choice


def _judge_mentions(
    choice: Choice, parts: Sequence[Part], name: list[str], matches: list[Match], *, is_removed: bool
) -> None:
    """The name has no definition in the code, though a guide may describe it, as it does a setting."""
    shown = " ".join(f"{each.entry.heading} {each.entry.text}" for each in choice.passages)
    choice.is_weak = not is_removed and ".".join(name[-2:]) not in shown
    if (choice.is_weak or is_removed) and any(part.facts.symbols for part in parts):
        near = [match.name for match in matches[:_MOST_OTHERS]] or similar_names(parts, name[-1])
        near = [each for each in near if " " not in each]  # a note is no place for a package's free text
        found = f" The nearest: {', '.join(dict.fromkeys(near))}." if near else ""
        lenders = [
            package for part in parts for package, names in part.facts.borrowed.items() if set(names) & set(name)
        ]
        found += f" It may be in `source={lenders[0]}`." if lenders else ""
        choice.notes.append(f"No definition of `{'.'.join(name)}` was found in this version's code.{found}")


def _overview(parts: Sequence[Part], module: str, max_chars: int) -> Choice:
    if module and (matches := find_symbols(parts, name_parts(module))):
        return _definition(matches[:1], max_chars)
    choice = Choice(is_weak=False, notes=["This is how its README begins. For more, give `query=QUESTION`."])
    for candidate in next(filter(None, map(opening_passages, parts)), []):
        if (max_chars := max_chars - candidate.size) < 0:
            break
        choice.passages.append(candidate)
    return choice if choice.passages else Choice(is_weak=False, notes=["Give `query=QUESTION`."])
