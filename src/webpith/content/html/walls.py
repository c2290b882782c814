"""Recognise what stands in place of a page: an empty shell, a bot challenge, or a consent, login or pay wall.

A wall says little. Every test here applies only to a page with little prose, so an article about captchas is safe.
"""

import re
from typing import Any, NamedTuple

from turbohtml import Element

from webpith.content.patterns import pattern
from webpith.content.strings import squeeze
from webpith.document import Wall

from .tree import line, parent

_CHALLENGE_MARKUP = (
    "#challenge-form, #challenge-running, #challenge-stage, #challenge-error-text, #cf-challenge-running, "
    ".cf-browser-verification, #cf-please-wait, #px-captcha, #sec-if-cpt-container, #sec-cpt-if, #captcha-form, "
    "form[action*=validateCaptcha], iframe[src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource], #cmsg"
)
_CHALLENGE_SCRIPT = pattern(
    r"_cf_chl_opt|captcha-delivery\.com|anubis_challenge|/\.within\.website/|gokuProps|awswaf\.com/.{0,99}challenge|"
    r"_pxCaptcha|captcha\.px-c|/_sec/cp_challenge|bm-verify|sucuri_cloudproxy_js|ddos-guard/js-challenge|"
    r"/_fs-ch-|sgcaptcha|SWJIYLWA=.{0,99}&cts|/\.well-known/vercel/security"
)
_CHALLENGE_TITLE = pattern(
    r"(?:just a moment|one moment,? please|attention required! \| cloudflare|access denied|"
    r"access to this page has been denied|(?:pow |bot |human )?(?:captcha|verification)|are you a (?:robot|human)|"
    r"robot (?:check|or human)|security check(?:point)?|making sure you.re not a bot|pardon our interruption|"
    r"ddos-guard|checking your browser|client challenge|vercel security checkpoint|request rejected|"
    r"(?:.{0,30} - )?please wait for verification|(?:you.ve been )?blocked|"
    r"verify(?:ing)? (?:that )?you are (?:a )?human)[.…!? ]*(?:$|[|-] .{0,40}$)"
)
_CHALLENGE_WORDS = pattern(
    r"(?:verify|verifying|confirm|prove|make sure|making sure) (?:that )?you(?: are|.re) (?:a human|human|not a "
    r"(?:ro)?bot)|checking (?:your browser before|if the site connection is secure)|"
    r"enable javascript and cookies to continue|"
    r"(?:solve|complete) (?:the|this) (?:following )?(?:security check|challenge|captcha)(?: below)?(?: to|\.)|"
    r"detected unusual (?:traffic|activity) from your|your request has been (?:blocked|flagged)|incapsula incident id|"
    r"sorry, you have been blocked|you.ve been blocked by network security|press (?:&|and) hold to confirm|"
    r"errors\.edgesuite\.net|permission to access .{0,300} on this server\. ?reference|made us think you were a bot|"
    r"please enable js and disable any ad blocker|the requested url was rejected\. please consult|"
    r"needs to review the security of your connection|performing security verification"
)
_CONSENT_WORDS = pattern(
    r"before you continue to|your privacy choices|we (?:use|and our partners).{0,60}cookies|"
    r"cookie (?:consent|settings|wall)|accept (?:all|cookies)|reject all|alle akzeptieren|bevor sie (?:zu|fortfahren)|"
    r"mit werbung (?:weiter)?lesen|zustimmen und weiter|tout accepter|avant d.accéder à|aceptar tod[oa]|"
    r"accetta tutt[oi]|alles accepteren"
)
_CONSENT_HEADING = pattern(
    r"^(?:before you continue|your privacy choices|we (?:value|care about) your privacy|bevor sie (?:zu|fortf)|"
    r"avant d.accéder|cookie consent$|.{0,20}privacy gate)"
)
_CONSENT_ADDRESS = pattern(
    r"//(?:consent|guce|myprivacy|cookiewall)\.|/(?:collectconsent|zustimmung|cookiewall|consent)\b"
)
_LOGIN_WORDS = pattern(
    r"(?:log|sign) ?(?:in|on)\b|anmeld|einloggen|connexion|se connecter|iniciar sesi|accedi|inloggen|войти|вход|登录|"
    r"登入|ログイン|로그인"
)
_LOGIN_DEMAND = pattern(
    r"(?:must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in to (?:view|see|access|continue|read)|"
    r"(?:log|sign) ?in (?:or (?:sign up|register|create an account) )?to "
    r"(?:view|see|access|continue|read) ?(?:this|the|$|[.\n])|(?:login|sign-in|authentication) (?:is )?required"
)
_PAYWALL_WORDS = pattern(
    r"(?:subscribe|sign up|register|become a member|upgrade)[^.]{0,40} to (?:continue|keep) reading(?! and get)|"
    r"subscribe[^.]{0,20} to (?:read|unlock) (?:the (?:full|rest)|this (?:article|story|post))|"
    r"to (?:continue|keep) reading[^.]{0,30}(?:subscribe|subscription|sign in|log in)|"
    r"this (?:post|article|story|content) is (?:only )?(?:available |reserved |exclusive )?(?:for|to) "
    r"(?:paid |paying |our |premium )?(?:subscribers|members)|made this story available to medium members|"
    r"keep reading with a \d+-day free trial|reached your (?:free )?(?:article |monthly )?limit of free|"
    r"réservée? aux abonnés|weiterlesen mit \w+ ?(?:\+|plus)|exclusivo para suscriptores|riservato agli abbonati"
)
_PAYWALL_KEYWORDS = ("reading", "subscribe", "members", "limit of", "abon", "abbonati", "weiterlesen m", "suscriptores")
_APP_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #react-root, #app-root, #application, #q-app, #main-app, "
    "#swagger-ui, #redoc, redoc, app-root, [ng-app], [ng-view], [ui-view], [data-reactroot], router-outlet, #mount"
)
NEEDS_SCRIPTS = pattern(
    r"(?:enable|requires?|needs?|turn on|without|activ\w+|aktivier\w+) .{0,20}javascript|javascript (?:is|must|to)",
    re.IGNORECASE,
)
LOADING = pattern(
    r"(?:loading|please wait|wird geladen|chargement|cargando|加载中|読み込み中)(?:[\w ]{0,30}(?:\.\.\.|…))?",
    re.IGNORECASE,
)
_SKELETON = "[class*=skeleton i], [class*=animate-pulse], [class*=spinner i], [aria-busy=true], template[data-dgst]"

LITTLE = 1500
"""Characters of prose below which a page may be a wall."""


class Evidence(NamedTuple):
    body: Element
    url: str
    title: str
    scripts: list[Element]
    noscript: str
    prose: int
    """Characters outside links and boilerplate, counted up to `LITTLE`."""


def blocking_wall(page: Evidence) -> Wall | None:
    """The wall that stands in place of all the content."""
    title = page.title.lower()
    if page.prose >= LITTLE and not _CONSENT_ADDRESS.search(page.url.lower()) and "privacy choices" not in title:
        return None
    text = squeeze(" ".join(page.body.stripped_strings)[:20_000].lower().replace("’", "'"))
    if page.prose < LITTLE and _is_challenge(page, title, text):
        return "challenge"
    if _is_consent(page, title, text):
        return "consent"
    if page.prose < 600 and _is_login(page, title, text):
        return "login"
    return None


def _is_challenge(page: Evidence, title: str, text: str) -> bool:
    if page.body.select_one("pre, article p ~ p, main h2 ~ p ~ p") is not None and page.prose > 200:
        return False
    sources = (f"{script.attr('src')} {script.attr('id')} {script.text[:20_000]}" for script in page.scripts[:50])
    machinery = page.body.select_one(_CHALLENGE_MARKUP) is not None or any(map(_CHALLENGE_SCRIPT.search, sources))
    words = bool(_CHALLENGE_WORDS.search(f"{text} {page.noscript.lower()}"))
    named = bool(_CHALLENGE_TITLE.match(title))
    is_bare = page.prose < 400 and len(page.body.find_all("a", limit=12)) < 12
    is_form = page.body.select_one("input[type=email], input[type=password], input[type=text] ~ textarea") is not None
    if machinery:
        return words or named or (is_bare and page.body.select_one(f"{_APP_ROOTS}, article, h1 ~ p ~ p") is None)
    has_widget = page.body.select_one("form, iframe, button, [data-sitekey], [class*=captcha], [id*=captcha]")
    if title.startswith(("captcha", "verification")) and page.body.select_one("h1 ~ p") and not has_widget:
        return False
    if named:
        return words or (page.prose < 60 and bool(page.scripts))
    heading = page.body.select_one("h1")
    is_about_them = heading is not None and len(line(heading)) > 15 and title.startswith(line(heading).lower())
    is_about_them = is_about_them or (not has_widget and page.body.select_one("h1 ~ p ~ p") is not None)
    return words and not is_form and not is_about_them and (is_bare or page.prose < 900)


def _is_consent(page: Evidence, title: str, text: str) -> bool:
    if not _CONSENT_WORDS.search(f"{title} {text}") or page.body.select_one("button, input[type=submit], form") is None:
        return False
    heading = page.body.select_one("h1")
    notice = parent(heading) if heading is not None and _CONSENT_HEADING.search(line(heading).lower()) else None
    is_all = notice is not None and len(line(notice)) > 0.8 * len(line(page.body))
    if is_all or _CONSENT_HEADING.search(title) or _CONSENT_ADDRESS.search(page.url.lower()):
        return (
            len(text) < 8000 and page.body.select_one("article, pre") is None and len(page.body.select("a[href]")) < 40
        )
    # Nothing but the notice, and no script that could draw anything else.
    return page.prose < 30 and heading is None and len(text) < 1500 and not any(s.attr("src") for s in page.scripts)


def _is_login(page: Evidence, title: str, text: str) -> bool:
    if page.body.select_one("pre, article p") is not None:
        return False
    heading = page.body.select_one("h1, h2")
    lead = f"{title} {line(heading).lower() if heading is not None else ''}"
    field = page.body.select_one(
        "input[type=password]:not(header *, nav *, aside *, dialog *), input[autocomplete=username]"
    )
    if field is not None and (
        _LOGIN_WORDS.search(lead) or (page.prose < 150 and _LOGIN_WORDS.search(text) and len(text) < 500)
    ):
        return True
    return (
        page.prose < 250
        and bool(_LOGIN_DEMAND.search(text))
        and (heading is None or bool(_LOGIN_WORDS.search(lead)) or field is not None or page.prose < 120)
    )


def is_shell(page: Evidence) -> bool:
    """Whether scripts are yet to draw the content."""
    if page.prose >= 200:
        return False
    programs = [script for script in page.scripts if re.fullmatch(r"|module|.*script.*", script.attr("type") or "")]
    if not programs or page.body.select_one("pre, table td ~ td") is not None:
        return False
    links = len(page.body.select("a[href]:not([href^='#'], nav *, header *, footer *, aside *)"))
    mounts = page.body.select(f"{_APP_ROOTS}, main, #content, #main")[:20]
    has_empty_mount = any(not mount.text.strip() and mount.find("img") is None for mount in mounts)
    if not page.prose and not links and page.body.find("img") is None:
        return True
    notices = [text for text in page.body.stripped_strings if LOADING.fullmatch(text) or NEEDS_SCRIPTS.search(text)]
    is_waiting = has_empty_mount or bool(notices) or page.body.select_one(_SKELETON) is not None
    # Beside its notices a shell has at most a heading, never a sentence.
    has_sentence = any(len(text := line(p)) > 7 and text not in notices for p in page.body.select("h1 ~ p")[:5])
    return is_waiting and links < 10 and page.prose - sum(map(len, notices)) < 60 and not has_sentence


def asks_for_payment(texts: list[str]) -> bool:
    text = " ".join(texts)[:500_000].lower()
    for word in _PAYWALL_KEYWORDS:
        position = text.find(word)
        for _ in range(20):
            if position < 0:
                break
            if _PAYWALL_WORDS.search(" ".join(text[max(0, position - 120) : position + 120].split())):
                return True
            position = text.find(word, position + 1)
    return False


def is_declared_paid(entities: list[dict[str, Any]]) -> bool:
    return any(str(entity.get("isAccessibleForFree")).lower() == "false" for entity in entities)
