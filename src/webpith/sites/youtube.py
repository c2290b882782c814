"""YouTube: a video's title, chapters and transcript."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

import msgspec
from msgspec import Struct

from webpith.document import Document
from webpith.errors import WebpithError
from webpith.sites.errors import FinalError
from webpith.system.net.urls import Url

from .api import Api, changed, missing, parse, query_of
from .shapes.writer import DocumentWriter, joined

PATH = r"/(?:watch|(?:(?:shorts|embed|live|v)/)?(?P<video>[\w-]{11}))"
PROBE = "https://www.youtube.com/watch?v=jNQXAC9IVRw"

_SITE = "https://www.youtube.com"
# Apps whose captions need no proof token, as yt-dlp 2026.12 describes them. YouTube retires old versions.
_CLIENTS = (
    {
        "clientName": "ANDROID",
        "clientVersion": "21.26.364",
        "androidSdkVersion": 30,
        "osName": "Android",
        "osVersion": "11",
    },
    {
        "clientName": "VISIONOS",
        "clientVersion": "1.02",
        "deviceMake": "Apple",
        "deviceModel": "RealityDevice17,1",
        "osName": "visionOS",
        "osVersion": "26.5.23O471",
    },
)
_PARAGRAPH_SECONDS = 30  # it then ends with a sentence, or at twice this
_CUE = re.compile(r'<(?:text start="([\d.]+)"|p t="(\d+)")[^<>]*(?<!/)>((?:[^<]|</?(?:s|font|i|b|u|br)\b[^<>]*>)*+)')
_LISTED_CHAPTER = re.compile(r"\W{0,4}?((?:\d{1,2}:)?\d{1,3}:\d\d)[\s)\]:|–—-]+(.+)")
_PAGE_CHAPTER = re.compile(
    r'"chapterRenderer":\{"title":\{"simpleText":("(?:[^"\\]|\\.)*+")\},"timeRangeStartMillis":(\d+)'
)


class Playability(Struct):
    status: str
    reason: str = ""


class Details(Struct):
    title: str
    author: str = ""
    lengthSeconds: int = 0
    viewCount: int = 0
    shortDescription: str = ""


class Track(Struct):
    baseUrl: str
    languageCode: str
    kind: str = ""

    @property
    def label(self) -> str:
        return f"{self.languageCode} (automatic)" if self.kind == "asr" else self.languageCode


class Audio(Struct):
    defaultCaptionTrackIndex: int | None = None


class Tracks(Struct):
    captionTracks: list[Track] = []
    audioTracks: list[Audio] = []
    defaultAudioTrackIndex: int = 0


class Player(Struct):
    playabilityStatus: Playability
    videoDetails: Details | None = None
    captions: dict[str, Tracks] = {}


async def read(api: Api, url: Url, video: str) -> Document | None:
    if video and url.path.count("/") == 1 and url.host != "youtu.be":
        return None  # a channel
    if not re.fullmatch(r"[\w-]{11}", video := video or query_of(url).get("v", "")):
        return None
    page = await api.optional("", _watch_page(api, video)) or ""
    player = await _player(api, video, page)
    state, details = player.playabilityStatus, player.videoDetails
    if not details:
        raise _refusal(state)

    tracks = player.captions.get("playerCaptionsTracklistRenderer", Tracks())
    languages = list(dict.fromkeys(track.languageCode for track in tracks.captionTracks))
    cues: list[tuple[float, str]] = []
    if track := _choose(api, tracks, api.language or query_of(url).get("cc_lang_pref", "")):
        cues = await api.optional("The transcript", _read_cues(api, track)) or []
    elif state.status == "OK":
        api.notes.append("There is no transcript: the video has no captions.")
    else:
        api.notes.append(f"There is no transcript. {_said(state)}")

    facts = {
        "By": joined(
            details.author, _clock(details.lengthSeconds), details.viewCount and f"{details.viewCount:,} views"
        ),
        "Transcript": track and cues and track.label,
        "Languages": len(languages) > 1 and languages,
    }
    writer = DocumentWriter(details.title, facts)
    listed, description = _listed_chapters(details.shortDescription)
    chapters = _shown_chapters(page) or listed
    writer.bullets((f"{_clock(start)} {title}" for start, title in chapters), "Chapters")
    if cues:
        writer.heading(2, "Transcript")
        _write_transcript(writer, cues, chapters)
    if description:
        writer.heading(2, "Description")
        writer.body(description, 2)
    return writer.document(url.href, details.author)


async def _watch_page(api: Api, video: str) -> str:
    page = await api.text(f"{_SITE}/watch", {"v": video}, as_browser=True, anonymous=True)
    if "//consent.youtube.com/s" in page and (value := re.search(r'name="v" value="([^";\s]+)"', page)):
        cookies = {"CONSENT": f"YES+{value[1]}"}
        return await api.text(f"{_SITE}/watch", {"v": video}, as_browser=True, anonymous=True, cookies=cookies)
    return page


async def _player(api: Api, video: str, page: str) -> Player:
    """The first answer that plays the video, else one that describes it. A refusal may be meant for one app alone."""
    key = re.search(r'"INNERTUBE_API_KEY":\s*"([\w-]+)"', page)
    refusals: list[Player] = []
    errors: list[WebpithError] = []
    for client in _CLIENTS:
        request = {"context": {"client": {**client, "hl": "en"}}, "videoId": video}
        try:
            player = await api.json(
                f"{_SITE}/youtubei/v1/player",
                Player,
                {"key": key and key[1]},
                method="POST",
                json=request,
                anonymous=True,
            )
        except WebpithError as error:
            errors.append(error)
            continue
        if player.playabilityStatus.status == "OK" and player.videoDetails:
            return player
        refusals.append(player)
    described = [player for player in (*refusals, _embedded_player(page)) if player and player.videoDetails]
    if not described and not refusals:
        raise errors[0]
    return (described or refusals)[0]


def _embedded_player(page: str) -> Player | None:
    if start := re.search(r"ytInitialPlayerResponse\s*=\s*(?=\{)", page):
        with suppress(ValueError, RecursionError):
            return msgspec.convert(json.JSONDecoder().raw_decode(page, start.end())[0], Player, strict=False)
    return None


def _refusal(state: Playability) -> WebpithError:
    """YouTube gives one status for several causes, and tells them apart only in words."""
    if state.status == "OK":
        return changed("it has no videoDetails")
    if state.status == "ERROR" and state.reason == "This video is unavailable":
        return missing(_said(state))
    if state.status != "LOGIN_REQUIRED":
        return WebpithError("forbidden", _said(state), retryable=True)
    if re.search(r"\bbot\b", state.reason):
        hint = "It distrusts this network; try later, or a proxy."
        return FinalError("bot_challenge", _said(state), hint, retryable=True)
    return FinalError("auth_required", _said(state), "The video is private, or needs a sign-in.")


def _said(state: Playability) -> str:
    return f"YouTube says: {state.reason or state.status}".rstrip(".") + "."


def _choose(api: Api, tracks: Tracks, language: str) -> Track | None:
    """Captions that people wrote come before automatic ones. By default, those in the language that is spoken."""
    listed = sorted(tracks.captionTracks, key=lambda track: track.kind == "asr")

    def find(code: str) -> Track | None:
        code = code.strip().lower().replace("_", "-")
        alike = [track for track in listed if track.languageCode.lower().split("-")[0] == code.split("-")[0]]
        exact = [track for track in alike if track.languageCode.lower() == code and track.kind != "asr"]
        return next(iter(exact + alike), None)

    if not listed:
        return None
    if language and (wanted := find(language)):
        return wanted
    audio = tracks.audioTracks[tracks.defaultAudioTrackIndex :][:1]
    default = [
        track for at, track in enumerate(tracks.captionTracks) if audio and at == audio[0].defaultCaptionTrackIndex
    ]
    spoken = [*default, *(track for track in listed if track.kind == "asr")]
    track = find(spoken[0].languageCode if spoken else "en") or listed[0]
    if language:
        others = ", ".join(dict.fromkeys(each.languageCode for each in listed))
        api.notes.append(
            f"There is no transcript in {language[:20]}, so this is in {track.languageCode}. It has: {others}."
        )
    return track


async def _read_cues(api: Api, track: Track) -> list[tuple[float, str]]:
    if re.search(r"[?&]exp=xp[ev]\b", track.baseUrl):
        raise WebpithError("bot_challenge", "YouTube wants a proof token that only its player can make.")
    xml = await api.text(track.baseUrl.replace("&fmt=srv3", ""), anonymous=True)
    cues = []
    for seconds, milliseconds, marked in _CUE.findall(xml):
        text = re.sub(r"</?(?:s|font|i|b|u)\b[^<>]*>", "", re.sub(r"<br ?/?>", " ", unescape(marked)))
        if words := unescape(text).split():  # entities are escaped twice
            cues.append((float(seconds) if seconds else int(milliseconds) / 1000, " ".join(words)))
    if not cues:
        raise WebpithError("bad_reply", "YouTube sent no captions.")
    return cues


def _shown_chapters(page: str) -> list[tuple[int, str]]:
    """Those of the watch page, which include automatic ones."""
    return sorted({int(start) // 1000: parse(title, str) for title, start in _PAGE_CHAPTER.findall(page)}.items())


def _listed_chapters(description: str) -> tuple[list[tuple[int, str]], str]:
    """The chapters, and the rest of the description. They count up from 0:00; other times, as of corrections, stay."""
    chapters: list[tuple[int, str]] = []
    rest: list[str] = []
    for line in description.split("\n"):
        found = _LISTED_CHAPTER.fullmatch(line)
        if found and (_seconds(found[1]) > chapters[-1][0] if chapters else not _seconds(found[1])):
            chapters.append((_seconds(found[1]), found[2].strip()))
        else:
            rest.append(line)
    return (chapters, "\n".join(rest).strip()) if len(chapters) > 1 else ([], description.strip())


def _write_transcript(writer: DocumentWriter, cues: list[tuple[float, str]], chapters: list[tuple[int, str]]) -> None:
    upcoming = chapters[::-1]
    for start, text in _paragraphs(cues, [start for start, _ in chapters]):
        while upcoming and upcoming[-1][0] <= start:
            writer.heading(3, upcoming.pop()[1])
        writer.add(f"[{_clock(start)}] {text}")


def _paragraphs(cues: list[tuple[float, str]], breaks: list[int]) -> Iterator[tuple[float, str]]:
    start, texts = cues[0][0], list[str]()
    for moment, text in cues:
        ends_sentence = bool(texts) and texts[-1].rstrip("\"”')").endswith((".", "?", "!", "。", "？", "！"))
        is_long = moment - start >= _PARAGRAPH_SECONDS * (1 if ends_sentence else 2)
        if texts and (is_long or bisect_right(breaks, start) != bisect_right(breaks, moment)):
            yield start, " ".join(texts)
            start, texts = moment, []
        texts.append(text)
    yield start, " ".join(texts)


def _seconds(clock: str) -> int:
    return sum(int(part) * scale for part, scale in zip(reversed(clock.split(":")), (1, 60, 3600), strict=False))


def _clock(moment: float) -> str:
    minutes, seconds = divmod(int(moment), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
