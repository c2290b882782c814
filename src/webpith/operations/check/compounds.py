"""Flags, paths, names, quantities and ranges, which change their sense when cut or spaced otherwise. Pure."""

import re

from .tokens import UNSPACED, Tokens

_REACH = 200
_WORD = rf"[^\W{UNSPACED}]++"
_UNIT = (
    r"[%‰€$£¥]|°[CF]?|[½¼¾]|\d/\d\b|[x×] ?10\^?-?\d+|[十百千万萬亿億]+|[kKMGTP]i?[Bb](?:ps|it)?\b|[kMG]?Hz\b"
    r"|(?:[nµμum]?s|sec|min|h|[kcm]?m|[km]?g|px|pt|USD|EUR|GBP|percent|per cent|[kKM]"
    r"|(?:nano|micro|milli)?seconds?|(?:minute|hour|day|week|month|year|degree|dollar|euro|cent)s?"
    r"|(?:kilo|mega|giga|tera)?(?:byte|bit)s?|(?:hundred|thousand|[mb]illion|trillion|milliard)(?:s|en)?|Mio|Mrd)\b"
)
# A plus that opens a line is a diff's, and a double tilde is markdown's.
_SIGN = (
    r"(?<![\w.)\]])(?:[-‐‑−$€£¥#@/\\!]|(?<=.)\+|(?<!~)~(?!~)|\.\.?(?=[/\\])|\.(?=\w)|\*(?=\.\w)"
    r"|[–±<>≤≥≈]=?(?=[\d.$])|minus (?=\d))++"
)
_JOINT = (
    r"[-‐‑](?![-‐‑])|[./\\:=@+?&#~%*×]*[./\\:=@+?&#×][-~$]?|(?<=\d)[–−*](?=\d)|(?<![^\W\d]{3})\^[-−+]?"
    r"|(?<=\d)[ \u00a0\u2009\u202f'’](?=\d{3}(?!\d))|(?<=\d),(?=\d)"
)
_COMPOUND = re.compile(
    rf"(?:{_SIGN})?{_WORD}(?:(?:{_JOINT}){_WORD}|(?<=\d)[ \u00a0\u2009\u202f]?(?:{_UNIT}))*+(?:[/.]\*|[/\\]|\+\+?|#)?"
)
_AMOUNT = rf"[-−$€£¥]?\d(?:[.,]?\d)*+(?: ?(?:{_UNIT}))?+"
_NUMBER = rf"(?:{_AMOUNT}|(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty)\b)"
# Each group stands where a cut would leave a number without the rest of its range.
_RANGE = re.compile(
    rf"(?<!\w)(?:{_NUMBER}( (?:(?:up )?to|through|or|out of|[-–]|bis|à|a|до) )(?={_NUMBER})"
    rf"|[Bb]etween {_NUMBER}( and )(?={_NUMBER})|{_AMOUNT}() or (?:more|fewer|less)\b"
    rf"|(?i:up to|at least|at most|(?:more|less|fewer) than) ()(?={_AMOUNT}))"
)
_PATH_SIGNS = frozenset("/\\~$@")


def splits_compound(text: str, position: int) -> bool:
    """Whether a cut here falls inside `--force-with-lease`, `/srv/build`, `-1`, `10 000 ms`, `5 to 10` or `up to 5`."""
    around = max(position - _REACH, 0), position + _REACH
    if any(found.start() < position < found.end() for found in _COMPOUND.finditer(text, *around)):
        return True
    return any(position in found.span(found.lastindex or 0) for found in _RANGE.finditer(text, *around))


def respaces_compound(page: Tokens, first: int, run: Tokens) -> bool:
    """Whether a run that matches the page from token `first` is spaced otherwise where it matters: `rm -rf / tmp`."""
    for index in range(1, len(run.tokens)):
        on_page = page.space_before(first + index)
        if bool(on_page) == bool(run.space_before(index)) or "\n" in on_page or "\t" in on_page:
            continue
        joined, at = (run, index) if on_page else (page, first + index)
        if not _PATH_SIGNS.isdisjoint(run.tokens[index - 1 : index + 1]) or _follows_sign(joined, at):
            return True
    return False


def _follows_sign(text: Tokens, index: int) -> bool:
    """As `rf` does in `-rf`, and `env` in `.env`."""
    position = text.spans[index][0]
    return bool(re.search(r"(?:^|\s)(?:[-−]{1,2}|\.)\Z", text.text[max(position - 3, 0) : position]))
