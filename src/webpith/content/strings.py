"""String operations that run for every piece of a page, in their fastest form."""

from collections.abc import Iterable

_ASCII_SPACES = "\n\t\r\v\f\x1c\x1d\x1e\x1f"
_SPACES = _ASCII_SPACES + "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def squeeze(text: str) -> str:
    """Collapse runs of whitespace. Splitting a long text into words would be slow, and take much memory."""
    if len(text) < 60:
        return " ".join(text.split())
    text = text.strip()
    if not text.isprintable():
        for space in _ASCII_SPACES if text.isascii() else _SPACES:
            if space in text:
                text = text.replace(space, " ")
    while "  " in text:
        text = text.replace("     ", " ").replace("  ", " ")
    return text


def holds_any(text: str, parts: Iterable[str]) -> bool:
    """Many times faster than a regular expression of alternatives, and so the test before one."""
    for part in parts:  # noqa: SIM110 - twice as fast as any()
        if part in text:
            return True
    return False


def without_surrogates(text: str) -> str:
    """Each pair of UTF-16 surrogates as its character, and a lone one, which can't be saved or printed, as U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
