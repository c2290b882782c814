"""The filters, applied to what comes back: engines ignore some of them, and some of the time."""

import re

from webpith.content.addresses import is_within
from webpith.system.net.urls import Url, parse_url

from .engines.contract import Engine, Hit
from .keywords import keywords
from .query import SearchQuery

_BY_SCRIPT = {
    "Latin": "ca:cat cs:ces da:dan de:deu en:eng es:spa et:est fi:fin fr:fra hr:hrv hu:hun id:ind it:ita lt:lit lv:lav"
    " nb:nob nl:nld no:nob pl:pol pt:por ro:ron sk:slk sl:slv sv:swe tr:tur vi:vie",
    "Cyrillic": "bg:bul ru:rus uk:ukr",
    "Arabic": "ar:ara fa:pes ur:urd",
    "Devanagari": "hi:hin",
    "a script of its own": "bn:ben el:ell he:heb ja:jpn ko:kor ta:tam th:tha zh:cmn",
}
_LANGUAGES = {pair[:2]: (pair[3:], script) for script, pairs in _BY_SCRIPT.items() for pair in pairs.split()}
_LATIN = re.compile(r"[\x00-\u024f\u1e00-\u1eff]+")
_ENOUGH_TO_TELL = 50


def within(url: Url, domain: str) -> bool:
    """Whether a URL is on a domain or its subdomains, and under the domain's path if it has one."""
    host, slash, path = domain.partition("/")
    return is_within(url.host, host) and f"{url.path.lower()}/".startswith(f"/{path}{slash}")


def passes(hit: Hit, query: SearchQuery) -> bool:
    url = parse_url(hit.url)
    for allowed in (query.include, query.allowed_sites):
        if allowed and not any(within(url, domain) for domain in allowed):
            return False
    if any(within(url, domain) for domain in query.unwanted_domains):
        return False
    if query.since and hit.date and hit.date < str(query.since):
        return False
    return not (query.language in _LANGUAGES and _is_other_language(f"{hit.title} {hit.snippet}", query.language))


def suits(engine: Engine, query: SearchQuery) -> bool:
    """Whether a site's own search fits the domain filters and the words."""
    if not keywords(query):
        return False
    if hosts := [domain.partition("/")[0] for domain in query.wanted_domains]:
        return any(is_within(engine.site, host) or is_within(host, engine.site) for host in hosts)
    return passes(Hit("", f"https://{engine.site}/"), query) and engine.suits(query)


def _is_other_language(text: str, language: str) -> bool:
    """True only where there is no doubt: snippets are short, and full of names and code."""
    from turbohtml.detect import detect_language

    # Technical text in any script is full of Latin words, which would outvote the rest.
    other_script = _LATIN.sub(" ", text)
    if sum(map(str.isalpha, other_script)) >= 8:
        text = other_script
    elif len(text) < _ENOUGH_TO_TELL:
        return False
    found, (code, script) = detect_language(text), _LANGUAGES[language]
    if found.language in (None, code) or (language, found.language) == ("ja", "cmn"):  # a title may be all kanji
        return False
    return found.script != script or found.confidence > 0.95
