"""What one source of documentation had to say, and the result that is made of it."""

from msgspec import Struct

from webpith.content.passages import Budget, Choice, Question, weak_notes
from webpith.operations.query.results import Pointer

from .results import Docs, DocsPassage


class Findings(Struct):
    choice: Choice
    version: str | None = None
    """The version that the source says it describes."""
    notes: list[str] = []

    def as_docs(self, question: Question, max_chars: int) -> Docs:
        """Pointers get what the passages leave of `max_chars`."""
        choice = self.choice
        room = Budget(max_chars - sum(found.size for found in choice.passages))
        named = choice.pointers[: len(room.first_lines(f"- {p.entry.heading}: {p.source}" for p in choice.pointers))]
        advice = weak_notes(question) if choice.is_weak and not choice.is_definition else []
        return Docs(
            version=self.version,
            results=[DocsPassage(found.entry.text, found.entry.heading, found.source) for found in choice.passages],
            pointers=[Pointer(found.entry.heading, found.source) for found in named],
            notes=[*self.notes, *choice.notes, *advice],
        )
