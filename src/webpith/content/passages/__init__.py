"""Cutting and ranking a page's markdown. Pure: no network and no store."""

from .answers import answer
from .budget import Budget, View, share
from .changes import diff
from .choice import Choice, choose
from .chunking import Chunk, chunks
from .compilation import compile_pages
from .cutting import Passage, split
from .entries import Candidate, Entries, prepare_entries
from .lookup import find_section
from .outlines import has_sections, opening, outline
from .paging import window
from .ranking import coverage, rank, weak_notes
from .words import Question, terms

__all__ = [
    "Budget",
    "Candidate",
    "Choice",
    "Chunk",
    "Entries",
    "Passage",
    "Question",
    "View",
    "answer",
    "choose",
    "chunks",
    "compile_pages",
    "coverage",
    "diff",
    "find_section",
    "has_sections",
    "opening",
    "outline",
    "prepare_entries",
    "rank",
    "share",
    "split",
    "terms",
    "weak_notes",
    "window",
]
