"""What changed between two versions: a changelog's entries, and how signatures differ."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec import Struct

from webpith.content.changelog import Change, Impact
from webpith.content.passages import Candidate, Choice, Question
from webpith.content.passages.words import joined_terms
from webpith.content.versions import is_prerelease, version_key
from webpith.printable import counted

from .answering import passage
from .index.layout import Part, definition_text, name_parts
from .index.lookup import UNKNOWN_OWNER, Match, find_symbols, members_of, own_name, public_signatures, signatures_of
from .index.passages import read_whole

_IMPACTS = get_args(Impact)
_LONGEST_ENTRY = 1000
_FAR_WORSE = 8.0
_MOST_RANKED = 1500
_BY_IMPACT = {"breaking": 1.5, "deprecation": 1.5, "feature": 0.5, "other": 0.0}


class Cited(Struct):
    change: Change
    source: str


def packaged(parts: Sequence[Part]) -> list[Cited]:
    logs = [(part, read_whole(part.path, "changes", dict[str, list[Change]])) for part in parts]
    return [Cited(each, part.cite(path, each.line)) for part, log in logs for path in log for each in log[path]]


def reaches(changes: Sequence[Cited], version: str) -> bool:
    return any(version_key(each)[0] == version_key(version)[0] for each in {c.change.version for c in changes})


def in_range(changes: Sequence[Cited], since: str, until: str) -> list[Cited]:
    """Newest first, and each text once: a final release often repeats the notes of its prereleases."""
    low, high = version_key(since), version_key(until)
    dated = [each for each in changes if low < version_key(each.change.version) <= high]
    dated.sort(key=lambda each: version_key(each.change.version), reverse=True)
    unique: dict[str, Cited] = {}
    for each in dated:
        unique.setdefault(each.change.text, each)
    return list(unique.values())


def gaps(changes: Sequence[Cited], since: str, until: str) -> list[str]:
    """Notes on the ends of the range that the changelog does not reach."""
    versions = sorted({each.change.version for each in changes}, key=version_key)
    known = [version for version in versions if version_key(version) <= version_key(until)]
    if not known:
        return ["No changelog was found that covers these versions."]
    notes = []
    if version_key(known[-1])[0] < version_key(until)[0]:
        notes.append(f"The changelog has nothing after {known[-1]}.")
    if version_key(known[0]) > version_key(since):
        notes.append(f"The changelog has nothing before {known[0]}.")
    return notes


def select(changes: list[Cited], question: Question, max_chars: int) -> Choice:
    """Those that fit the question, or else all by their impact, as far as `max_chars` goes."""
    by_impact = sorted(changes, key=lambda each: _urgency(each.change))
    ordered = _ranked(by_impact, question) if question.phrasings else by_impact
    choice = Choice(is_weak=False)  # other words would find no other changes
    shown = 0
    for each in ordered:
        # One entry often lists all that a release removes.
        longest = max(_LONGEST_ENTRY, max_chars // 2) if each.change.impact == "breaking" else _LONGEST_ENTRY
        passages = choice.passages.copy()
        new = passage(_heading(each.change), each.change.text, each.source).within(min(longest, max_chars))
        if passages and passages[-1].entry.heading == new.entry.heading:
            new = (last := passages.pop()).with_text(f"{last.entry.text}\n\n{new.entry.text}")
        if shown and sum(found.size for found in (*passages, new)) > max_chars:
            break
        choice.passages, shown = [*passages, new], shown + 1
    if left := Counter(each.change.impact for each in ordered[shown:]):
        urgent = (
            f", {count} of them breaking or deprecating" if (count := left["breaking"] + left["deprecation"]) else ""
        )
        hint = "narrow it with `query=WORDS`, or raise `max_chars=N`"
        choice.notes.append(f"Not shown: {counted(left.total(), 'further change')}{urgent}; {hint}.")
    elif changes and not shown:
        choice.notes.append(f"None of the {counted(len(changes), 'change')} in this range fits the query.")
    return choice


def _urgency(change: Change) -> tuple[int, bool, bool]:
    """What the authors themselves call breaking comes before what only reads so."""
    is_stated = bool(re.search(r"(?i)breaking|incompat", f"{change.section} {change.text[:40]}"))
    return _IMPACTS.index(change.impact), not is_stated, is_prerelease(change.version)


def _heading(change: Change) -> str:
    return " > ".join(filter(None, (change.version, change.section)))


def _ranked(changes: list[Cited], question: Question) -> list[Cited]:
    """Every entry that fits is wanted here, not only the best few. One that has a name whole fits best."""
    import numpy as np

    from webpith.content.passages.fusion import fuse
    from webpith.content.passages.meaning import Bag, Floats

    wanted = {term for query in question.phrasings for term in query.meaningful}
    stems = re.compile("|".join(re.escape(term.lstrip("_")[:4]) for term in wanted), re.I)
    near = [each for each in changes if stems.search(f"{each.change.section} {each.change.text}")]
    termed = [(each, joined_terms(each.change.text), joined_terms(each.change.section)) for each in near]
    termed.sort(key=lambda row: -len(wanted.intersection(f"{row[1]} {row[2]}".split())))
    if not (termed := termed[:_MOST_RANKED]):
        return []
    entries, texts, sections = zip(*termed, strict=True)
    bag, biases = Bag(texts, [""] * len(texts), sections), [_BY_IMPACT[each.change.impact] for each in entries]

    def adjust(scores: Floats) -> Floats:
        return scores + np.array(biases, np.float32)

    scores = fuse(question, bag, [each.change.text for each in entries], "across_pages", adjust).scores
    least = max(scores.values(), default=0) - _FAR_WORSE
    return [entries[index] for index, score in scores.items() if score > least]


def signature_change(versions: Mapping[str, Sequence[Part]], name: list[str], max_chars: int) -> Candidate | None:
    """`versions` has the older version's parts and then the newer's. None if neither has the symbol."""
    (since, old), (until, new) = ((version, _find(parts, name)) for version, parts in versions.items())
    if not (match := new or old):
        return None
    members = [{own_name(each): each for each in members_of(side)} if side else {} for side in (old, new)]
    before, after = (
        signatures_of(side, list(own.values())) if side else [] for side, own in zip((old, new), members, strict=True)
    )

    def shown(signatures: list[str]) -> str:
        return definition_text(signatures, "", match.part.language, max_chars // 3)

    if not old or not new:
        lines = [f"Found in {until if new else since}, but not in {since if new else until}:", shown(after or before)]
    elif before == after:
        lines = [f"The signature is the same in {since} and {until}:", shown(after)]
    else:
        lines = [f"In {since}:", shown(before), f"In {until}:", shown(after)]
    if old and new:
        if new.symbol.definition.deprecated and not old.symbol.definition.deprecated:
            lines.append("It is now deprecated.")
        signatures = [{key: each.definition.signatures for key, each in side.items()} for side in members]
        lines += _differences(signatures[0], signatures[1], "members", max_chars // 9)
    source = match.part.cite(match.symbol.definition.path, match.symbol.definition.line)
    return passage(f"{match.name}: {since} to {until}", "\n".join(lines), source).within(max_chars)


def api_change(old: Part, new: Part, since: str, max_chars: int) -> Candidate | None:
    """For a package that keeps no changelog."""
    (usual_before, all_before), (usual_after, all_after) = public_signatures(old), public_signatures(new)
    usual = usual_before | usual_after
    before, after = ({name: known[name] for name in usual if name in known} for known in (all_before, all_after))
    lines = _differences(before, after, "names", max_chars // 3 - 50) if before and after else []
    found = passage(f"The public API, compared with {since}", "\n\n".join(lines), new.prefix)
    return found.within(max_chars) if lines else None


def _find(parts: Sequence[Part], name: list[str]) -> Match | None:
    matches = [match for match in find_symbols(parts, name) if match.symbol.definition.signatures]
    fitting = (match for match in matches if match.fit < UNKNOWN_OWNER and name[-1] in name_parts(match.name))
    return next(fitting, None)


def _differences(before: dict[str, list[str]], after: dict[str, list[str]], noun: str, most: int) -> list[str]:
    groups = {
        "Removed": [name for name in before if name not in after],
        "Changed": [name for name in after if name in before and _bare(before[name]) != _bare(after[name])],
        "Added": [name for name in after if name not in before],
    }
    lines = []
    for label, names in groups.items():
        listed = ", ".join(sorted((name for name in names if not name.startswith("__")), key=lambda n: n.count(".")))
        if listed:
            lines.append(
                f"{label} {noun}: " + (listed if len(listed) <= most else listed[:most].rpartition(" ")[0] + " …")
            )
    return lines


def _bare(signatures: list[str]) -> str:
    """Without what a formatter may change."""
    return re.sub(r"[\s,;'\"]", "", "".join(signatures))
