"""Which words a denial governs. Pure.

There is no parser. A denial governs the rest of its clause, and a clause ends at punctuation or a conjunction; asides,
lists of alternatives, clauses with "that" and the second verb of "do not X and Y" carry it on. One inside a subclause
stops at the main verb, and at a short closing phrase such as "on the command line". So do "instead of" and "prevents …
from", which rule out a phrase and grant the sentence. A few denials also govern what stands before them: "not" its
auxiliary, and the final "nicht" or "ません" its whole clause.
"""

import re

from .sentences import LIST_MARKER, REACH, sentence_end, sentence_start

_AUXILIARY = r"(?:is|are|was|were|am|do|does|did|has|have|had|can|could|may|might|must|shall|should|will|would|need)"
_GERUND = r"(?!\w*(?:thing|string)\b)\w{2,}ing\b"
_ENGLISH = (
    r"(?<!\bor )not(?!(?-i: NULL| EXISTS))|not(?<=or not)(?= (?!the\b|an?\b|to\b|it\b)\w)|\w+n['’]t"
    r"|cannot|(?:do|does|is|ca|wo)nt|never(?:, ever)?|no(?! matter\b| doubt\b|[.,])|(?-i:none)|none of|nobody|nowhere"
    r"|(?<!(?-i:DO ))nothing|neither|nor|without|hardly|scarcely|rarely|seldom|avoid|anything but|far from|yet to"
    r"|few,? if any|(?-i:Few)|(?<=very )few|lacks|stopped being"
    r"|(?:un(?:able|safe|likely|necessary|wise)|impossible|illegal|forbidden|prohibited|fail(?:s|ed)?|refuse[sd]?"
    r"|ceased?|refrain|discouraged|myth|misconception|mistake|untrue|incorrect|false|wrong|den(?:y|ies|ied))"
    r"(?= (?:to|that|from)\b)"
)
_OTHER_LANGUAGES = (
    r"nichts?|kein(?:e[mnrs]?|esfalls|eswegs)?|nie(?:mals|mand)?|ohne|weder"  # German
    r"|ne|pas|jamais|aucune?|rien|sans|ni|non"  # French
    r"|nunca|jamás|ning[uú]n[ao]?|nada|nadie|tampoco|sin|não|nenhuma?|ninguém|nem|sem"  # Spanish, Portuguese
    r"|mai|nessun[ao]?|niente|senza|né|niet|geen|nooit|zonder"  # Italian, Dutch
    r"|inte|ikke|aldrig?|ingen|utan|u[dt]en|nigdy|bez|není|nelze|tidak|bukan|jangan|không|değil\w*"
    r"|не|нет|ни|ні|никогда|никто|нельзя|невозможно|без|δεν|μην|لا|لم|لن|ليس|לא|אין|नहीं"
)
_RULES_OUT = (
    r"instead of|rather than|as opposed to|in (?:place|lieu) of|other than|except(?: for)?(?! that| clause|:)"
    r"|(?:an)?statt|anstelle|au lieu de|plutôt que|e[mn] (?:vez|lugar) de|invece di|in plaats van|вместо"
    r"|(?:prevent|prohibit|forbid|preclude|discourage|disallow|exempt|stop|keep|kept|block|bar|ban|protect|restrict)"
    rf"[npr]?(?:e?[sd]|ing|den)?(?=(?P<object>(?: [^\s,;]+){{0,8}}? from) (?:\w+ly |ever )?{_GERUND})"
)
_DENIAL = re.compile(
    rf"(?<![^\W_])(?<![-./])(?:{_ENGLISH}|{_OTHER_LANGUAGES}|(?P<rules_out>{_RULES_OUT}))(?![^\W_]|[-=(/])"
    r"|\bn['’](?=\w)"
    r"|不(?![同断斷过過仅僅但久少错錯管论論])|[没沒勿]|未(?![来來])|[无無](?![论論线線数數])|非(?!常)|禁止|ไม่",
    re.I,
)
_PORTUGUESE = re.compile(r"ão\b|ões\b|\b(?:é|uma|você)\b")  # where "no" means "in the"
_CONJUNCTION = (
    r"and|but|however|because|since|so|although|though|whereas|while|unless|until|except|if|when|whenever|where|which"
    r"|then|instead|rather|otherwise|und|aber|sondern|weil|wenn|et|parce|y|pero|sino|porque|mas|ma|maar|но|а|и"
)
_CLAUSE_END = re.compile(
    r"[;)—―，；：、]|:(?=\s)|\s[-–]+\s|(?<=\w)--(?=\w)|但|而"
    r"|(?<!\bbe)(?<!\bbeen)(?<!^ was)"
    r",(?!\d| (?:dass|что|że)\b|(?:(?: [^\s,]+){1,4},){0,8}(?: [^\s,]+){0,3} n?or\b)"
    rf"|(?<=\s)(?:{_CONJUNCTION})(?=[\s,])"
    rf"|(?<=\s)(?:as|before|after|once)(?= (?:the|each|it|they|you|this)(?: \w+){{0,2}} {_AUXILIARY}\b)"
)
# Not "they do not block and return at once", where the bare form may be a verb in its own right.
_DENIES_BARE_VERB = re.compile(
    r"(?:(?:^|[,:]|\b(?:please|you|but|so))\W*(?:do ?n[o'’]?t|never)|\bto never|\b(?:can['’]t|won['’]t)"
    r"|\b(?:does|did|must|shall|should|may|can|could|will|would) ?(?:n[o'’]t|never))\Z",
    re.I,
)
_AND_BARE_WORD = re.compile(
    r"(?<=[^,] )and(?: then)?(?= (?!(?:the|an?|it|its|they|you|we|this|that|these|those|there|all|any|no|not|never"
    rf"|thus|hence|therefore|just|only|always|{_CONJUNCTION}|\w+(?:[^s\W]s|[^e\W]ed|ly))\b)"
    rf"(?!(?:[^\s,;]+ ){{0,5}}(?:{_AUXILIARY}(?:not|n['’]t)?)\b))"
)
_ASIDE = re.compile(
    r"\([^()]{0,200}\)|（[^（）]{0,200}）|(?<=\bthat )(?:if|when)\b[^,]{1,200},|,[^,;:]{1,40},(?= (?:to|that) )"
)
_INTERRUPTION = re.compile(r"[*_]*\s*(?:(?<=, if any),|,[^,;:]{1,80},|[—–][^—–]{1,80}[—–]|--? [^—–]{1,80}? --?|:)")
_DENIED_SUBJECT = re.compile(r"(?:No|None|Nothing|Nobody|Neither)(?: [^\s,]+){0,4}?,[^,;:]{1,80},")
_NOT_ONLY = re.compile(r" (?:only|just|nur|seulement|s[oó]lo)\b")
# "Note that …" and "that no …" open a statement, not a condition or a description.
_OPENS_SUBCLAUSE = re.compile(
    r"\b(?:if|when|whenever|unless|(?<!note )that(?! (?:not?|none|nothing|nobody|neither|few)\b)"
    r"|which|who|whose|where)\b[^,;:]*\Z",
    re.I,
)
# "Users without a key", "files not in the list"
_DESCRIBES_SUBJECT = re.compile(
    rf"(?:^(?:note that )?|, (?:then )?)(?:(?!{_AUXILIARY}\b|but\b)\w+ ){{1,3}}"
    r"(?:without(?! \w+ing\b)|with no|not(?= (?:in|on|\w+ed|explicitly)\b))",
    re.I,
)
_ENDS_IN_CONDITION = re.compile(r"\b(?:if|or|when) \Z", re.I)
_OPENS_RESTRICTION = re.compile(r"(?:\b(?:if|when)(?: \w+){0,5}|(?<!,) (?:that|which|who)(?: \w+)?) ?\Z", re.I)
_PREPOSITIONS = frozenset(["at", "by", "for", "from", "in", "into", "of", "on", "with"])
_MAY_BE_VERB = re.compile(rf"\b(?:{_AUXILIARY}|be|to|that|\w+ing)\b")
_PHRASE_WORDS = 6
_NOUN_WORDS = 3
_ACTION = re.compile(rf" (?:\w+ly |just |ever |by )?{_GERUND}")
_NEXT_VERB = re.compile(r"(?<=\w )(?:(?P<that>that)|is|are|was|were|has|can|may|must|should|will|would)\b")
_SECOND_HALF = re.compile(r"(?:nor|noch|ni|pas|jamais|rien|aucune?)\b")
_LIST_UNDER_DENIAL = re.compile(rf"(?:\bnot|\bnever|n['’]t|\bcannot|\bnicht|\bpas):(?:\s*\n{LIST_MARKER}.*)++\Z", re.I)

_ENDS_IN_AUXILIARY = re.compile(rf"\b{_AUXILIARY}\Z", re.I)
_DENIES_VERB = re.compile(
    r"[\s*_`]*(?:(?:\w+ly|also|still|thus|therefore) )?(?:not(?! only)|never|no longer|neither)\b", re.I
)
_DENIES_CLAUSE = re.compile(
    r"\s*+(?!or not\b)(?:\w+ )?"
    r"(?:(?:by|on|in|under|for|with(?! no (?!version|other))|at|to) (?:no|none of|neither|nobody)\b"
    r"(?! (?:extra|cost|charge|more|less))|nowhere\b|neither\b|(?:no longer|no more|not at all|not|never)\W*\Z)"
    r"|['\"”’]? (?:is|was) (?:a myth|untrue|not true|not the case|no longer true)\b"
    r"|\s*(?:pas|jamais|nicht|niet|inte|ikke|keine?[mnrs]?|geen)\b(?! nur)"
    r"|[^,;:]*\b(?:nicht|nie|niemals|niet|nooit|inte|ikke|değil\w*)(?: \w+){0,2}\W*(?:[,;:]|\Z)"
    r"|[^、。]*(?:ません|ない|なかった|ず|不可|禁止)(?:でした|です|で(?:くだ|下)さい|[がし])?(?:[、。]|\Z)"
    r"|\s*(?:않|없|못|아니|아닙)"
)


def holds_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def is_denied_from_before(text: str, position: int, since: int = 0) -> bool:
    """Whether a denial that stands between `since` and `position` governs the words from there on."""
    start = sentence_start(text, position)
    if not since and _LIST_UNDER_DENIAL.search(text, max(position - 3 * REACH, 0), position):
        return True
    sentence, place = text[start : sentence_end(text, position + 1)], position - start
    if _SECOND_HALF.match(sentence, place):  # of "neither … nor" or "ne … pas": the quotation still denies
        return False
    denials = (found for found in _DENIAL.finditer(sentence, max(since - start, 0)) if found.end() <= place)
    return any(_governs(sentence, denial, place) for denial in denials)


def is_denied_from_after(text: str, position: int) -> bool:
    """Whether a denial that follows `position` governs the words that end there."""
    rest = text[position : sentence_end(text, position)]
    if _ENDS_IN_AUXILIARY.search(text, max(position - 10, 0), position) and _DENIES_VERB.match(rest):
        return True
    return bool(_DENIES_CLAUSE.match(rest))


def _governs(sentence: str, denial: re.Match[str], place: int) -> bool:
    before = sentence[: denial.start()]
    if denial[0].lower() == "no" and _PORTUGUESE.search(sentence):
        return False
    start = denial.end()
    if only := _NOT_ONLY.match(sentence, start):
        return place < only.end()  # "not only fast" denies "only fast", and grants "fast"
    if not _ENDS_IN_CONDITION.search(before):
        skipped = _INTERRUPTION.match(sentence, start) or _DENIED_SUBJECT.match(sentence, denial.start())
        start = skipped.end() if skipped and skipped.end() <= place else start
    # Asides that end before the place are passed over. One that is still open there is a clause of its own.
    between = _ASIDE.sub(lambda aside: "_" * len(aside[0]), sentence[start:place])
    if re.search(r"\s\(", between + sentence[place]):
        return False
    rest = between + sentence[place:]
    if denial["rules_out"]:
        passed = max(denial.end("object") - start, 0)
        return len(between) <= passed or _is_ruled_out(rest[passed:], len(between) - passed)
    if _DENIES_BARE_VERB.search(sentence, 0, denial.end()) and not _OPENS_SUBCLAUSE.search(before):
        rest = _AND_BARE_WORD.sub(lambda joint: "_" * len(joint[0]), rest)
    end = _CLAUSE_END.search(rest)
    if end and end.start() <= len(between):
        return False
    is_restriction = denial[0] in ("without", "avoid") or _OPENS_RESTRICTION.search(before)
    if is_restriction and _is_in_closing_phrase(rest[: end.start() if end else None], len(between)):
        return False
    describes_subject = any(found.end() == denial.end() for found in _DESCRIBES_SUBJECT.finditer(sentence))
    if describes_subject or _OPENS_SUBCLAUSE.search(sentence, 0, denial.end()):
        # In "Files that are not listed are removed", the next verb is the main clause's.
        verb = _NEXT_VERB.search(rest)
        if verb and _ENDS_IN_CONDITION.search(before):  # but in "If no name is given" it is the condition's own
            return len(rest[verb.start() : len(between)].split()) < 2
        return not verb or bool(verb["that"]) or verb.start() > len(between)
    return True


def _is_ruled_out(rest: str, place: int) -> bool:
    """Whether the place in what follows "instead of" or "prevents … from" is in the action or thing that it names."""
    end, verb = _CLAUSE_END.search(rest), _NEXT_VERB.search(rest)
    phrase = rest[: end.start() if end else None]
    if place >= len(phrase) or (verb and not verb["that"] and verb.start() <= place):
        return False
    is_within_reach = bool(_ACTION.match(phrase)) or len(phrase[:place].split()) < _NOUN_WORDS
    return is_within_reach and not _is_in_closing_phrase(phrase, place)


def _is_in_closing_phrase(clause: str, place: int) -> bool:
    """Whether the place in a denied clause is past what is denied, in a last few words that state nothing."""
    words, at = clause.split(), len(clause[:place].split())
    starts = [index for index, word in enumerate(words[: at + 1]) if index >= 2 and word in _PREPOSITIONS]
    phrase = words[starts[-1] :] if starts else []
    return 0 < len(phrase) <= _PHRASE_WORDS and not _MAY_BE_VERB.search(" ".join(phrase))
