"""What may stand beside an outright "yes", though not beside a mere "ok"."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from surefoot.text.phrases import Phrases, Span, find_all, has, segment

_HARMLESS = ("firm", "approving", "plain")
KINDS = (*_HARMLESS, "stake")


@dataclass(frozen=True)
class Remarks:
    """A second reading of the reply, in a small vocabulary that can carry no term or value."""

    words: Sequence[str]
    books: Sequence[Phrases]

    def mention(self, kind: str, start: int = 0, end: int | None = None) -> bool:
        return has(find_all(self.words[start:end], self.books), kind)

    def approve(self, clause: Sequence[Span], values: Set[str]) -> bool:
        """Whether the clause only praises the proposal or its values, in whatever grammar."""
        said = [
            word
            for span in clause
            if not span.any_of("yes", "assent", "subject")
            for word in self.words[span.start : span.end]
            if word not in values
        ]
        harmless = all(span.any_of(*_HARMLESS) for span in segment(said, self.books))
        return harmless and self.mention("approving", clause[0].start, clause[-1].end)
