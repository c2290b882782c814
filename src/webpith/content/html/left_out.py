"""The count of visible text that the main content lacks, and the one note that tells of it."""

from dataclasses import dataclass

from webpith.printable import counted

SENTENCE_WORDS = 15

_MUCH_WORDS = 400
_TOLERATED_SHARE, _TOLERATED_WORDS = 0.02, 10


@dataclass(slots=True)
class LeftOut:
    """Menus and text that the page repeats are not counted."""

    kept_words: float = 0
    code_blocks: int = 0
    tables: int = 0
    comments: int = 0
    words_in_paragraphs: float = 0
    """Anywhere on the page."""
    words_within: float = 0
    """Within the content, however short the text: captions, labels and buttons too."""
    words_in_doubt: float = 0
    """In links and closing passages that may be content. They raise the count, but alone bring no note."""
    has_sentence_within: bool = False
    is_unsure: bool = False

    def notes(self) -> list[str]:
        counts = ((self.code_blocks, "code block"), (self.tables, "table"), (self.comments, "comment"))
        parts = [counted(count, name) for count, name in counts if count]
        tolerated = max(_TOLERATED_WORDS, _TOLERATED_SHARE * self.kept_words)
        if self.words_in_paragraphs > max(_MUCH_WORDS, self.kept_words):
            parts.append(f"about {round(self.words_in_paragraphs, -2):,.0f} words of other text")
        elif self.is_unsure and not parts:
            return ["It is unclear what the main content is, so some may be missing; whole=true gets everything."]
        elif self.has_sentence_within or self.words_within >= tolerated:
            parts.append(f"about {round(self.words_within + self.words_in_doubt, -1):,.0f} words within the content")
        return [f"Left out: {', '.join(parts)}; whole=true gets everything."] if parts else []
