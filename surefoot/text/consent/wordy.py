"""Code's share of a wordy yes: the reply plainly agrees, and nothing in it is found to object.

A plain yes is proved word by word. Here unknown words are let through, because a model reads them
afterwards and must propose the very same write. So this module only looks for reasons to stop.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from surefoot.text.consent.held import Held
from surefoot.text.consent.reply import AGREEMENT, VETOES, Clause, Reply
from surefoot.text.consent.restatement import ACTION, CANCEL, CURRENCY, named
from surefoot.text.phrases import Phrases, Span, find_all, has
from surefoot.text.punctuation import PUNCTUATION
from surefoot.text.writing import MARKS, QUERY, STOP, is_number

KINDS = (
    "mild", "proviso", "term", "timing", "report", "redirect", "limit", "probing", "innocent",
    "telling",
)  # fmt: skip

_TAKING_BACK = frozenset([CANCEL, ACTION + "undo"])
# A clause of so few words is a value and little else: "to my office", "the blue one".
_HEADING_ENDS = [f"{colon}\n" for colon in PUNCTUATION.colons]
_FRAGMENT = 5


def starts_by_agreeing(reply: Reply) -> bool:
    """Whether the reply's opening, courtesy aside, is agreement."""
    clause = _opening(reply)
    if not clause:
        return False
    # Beside other words, praise need not agree: "correct the address", "good morning".
    return clause[0].any_of("yes", "assent") or all(span.any_of(*AGREEMENT) for span in clause)


def is_unopposed(reply: Reply, held: Held, books: Sequence[Phrases]) -> bool:
    """Whether a reply that starts by agreeing does so plainly, and raises nothing against it."""
    found = find_all([*reply.message.words, STOP], [*books, held.phrases])
    return _is_firm(reply, found) and not any(objections(reply, held, found))


def objections(reply: Reply, held: Held, found: Sequence[Span]) -> Iterator[str]:
    """The words that negate, set a condition, hedge, contrast or bring in another value."""
    words = reply.message.words
    for span in found:
        if _objects(span, reply, held, found):
            yield " ".join(words[span.start : span.end])
    yield from _other_values(reply, held, found)
    # "The cancelled order" and "the cancellation" ask for nothing.
    asked = [s for before, s in pairwise(reply.spans) if not before.any_of("article")]
    write, actions = reply.proposal, named(asked, ACTION)
    if actions.isdisjoint(write.action):
        yield from actions & _TAKING_BACK
    if write.currencies:
        yield from named(reply.spans, CURRENCY) - write.currencies


def _opening(reply: Reply) -> Clause:
    """The first clause. An outright yes may also open a later sentence: "What a relief. Yes."."""
    said = ([s for s in clause if not s.any_of("courtesy")] for clause in reply.clauses())
    first, *later = list(filter(None, said)) or [[]]
    opens = (c for c in later if reply.message.words[c[0].start - 1] == STOP)
    outright = (c for c in opens if c[0].any_of("yes") and not reply.questioned(c))
    return first if has(first[:1], *AGREEMENT) else next(outright, first)


def _is_firm(reply: Reply, found: Sequence[Span]) -> bool:
    opening = _opening(reply)
    if reply.questioned(opening):
        return False
    # "Ok, I'll sleep on it" only acknowledges. "Ok, refund my card" goes on to ask for the write.
    outright = any(
        span.any_of(*AGREEMENT) and not span.any_of("mild", "courtesy") for span in found
    )
    return outright or has(reply.spans, *reply.proposal.action)


def _objects(span: Span, reply: Reply, held: Held, found: Sequence[Span]) -> bool:
    words = reply.message.words
    if span.any_of("held", "innocent") or reply.names_the_write(span):
        return False
    clause = next((c for c in reply.clauses() if c[0].start <= span.start < c[-1].end), [])
    rest = [s for s in clause if s.start >= span.end and not s.kinds]
    led_to = [s for s in rest if words[s.start] not in held.common][:1]
    if span.any_of("redirect"):
        # "Use my Visa" repeats the write, or changes it. What follows tells which.
        return any(_is_new(s, reply, held) for s in led_to)
    if span.any_of("limit") and held.is_one_item:
        # "Only the lamp" takes nothing away from a write whose list holds the lamp alone.
        return not led_to or _is_new(led_to[0], reply, held)
    if span.any_of("no", "negation"):
        # With two of its neighbours it quotes the question: "with no dimmer", "no longer needed".
        quotes = (words[max(span.start - 1, 0) : span.end + 1], words[span.start : span.end + 2])
        return not any(MARKS.isdisjoint(q) and len(q) > 2 and held.is_asked(q) for q in quotes)
    if span.any_of("timing"):
        return not _times_a_report(span, reply, found)
    if span.any_of(*VETOES, "proviso"):
        return True
    # "Is that possible?" haggles. In a statement, such a word is only a word.
    if span.any_of("probing") and not (clause and reply.questioned(clause)):
        return False
    return span.any_of("bargain", "term") and not held.is_asked(words[span.start : span.end])


def _times_a_report(timing: Span, reply: Reply, found: Sequence[Span]) -> bool:
    """Whether "once" or "when" says when to tell the customer something, not when to write."""
    words = reply.message.words
    reports = [span for span in found if span.any_of("report", "ask")]
    if any(
        s.end <= timing.start and MARKS.isdisjoint(words[s.end : timing.start]) for s in reports
    ):
        return True
    stops = [at for at, word in enumerate(words) if word in (STOP, QUERY)]
    start = max((at for at in stops if at < timing.start), default=0)
    end = min((at for at in stops if at > timing.start), default=len(words))
    sentence = [span for span in found if start <= span.start < end and span not in reports]
    # In "after the return is complete, tell me", the action is only what the report waits for.
    pause = next((at for at in range(timing.end, end) if words[at] in MARKS), timing.end)
    main = [span for span in sentence if not timing.start <= span.start < pause]
    commands = has(main, *AGREEMENT) or named(main, ACTION)
    return not commands and any(start <= span.start < end for span in reports)


def _is_new(span: Span, reply: Reply, held: Held) -> bool:
    word = reply.message.words[span.start]
    is_word = word.isalpha() or is_number(word) or word == "@"
    return is_word and not (span.kinds or word in held.common or held.holds(word))


def _other_values(reply: Reply, held: Held, found: Sequence[Span]) -> Iterator[str]:
    """Numbers, names, rivals and lone fragments that nothing on the table holds."""
    message, agrees_at = reply.message, min((span.start for span in _opening(reply)), default=0)
    if held.is_disputed(message.words):
        yield from filter(is_number, message.words)
    for clause in reply.clauses():
        is_short = clause[-1].end - clause[0].start <= _FRAGMENT
        is_heading = message.since(clause[-1].end)[:2] in _HEADING_ENDS
        # Ahead of the yes, a few words are an exclamation, unless they point: "the blue one".
        is_aside = clause[-1].end <= agrees_at and not clause[0].any_of("pointer")
        is_whole = named(clause, ACTION) or _tells(clause, reply, held, found)
        is_fragment = is_short and not (is_heading or is_aside or is_whole)
        for span in clause:
            word = message.words[span.start]
            starts_sentence = message.words[span.start - 1] in (STOP, QUERY)
            is_name = message.text[message.offsets[span.start]].isupper() and not starts_sentence
            stands_out = is_name or is_fragment or word in held.rivals or not word.isalpha()
            if stands_out and _is_new(span, reply, held):
                yield word


def _tells(clause: Clause, reply: Reply, held: Held, found: Sequence[Span]) -> bool:
    """Whether a clause tells how something was, and names no argument: "the seat was wet"."""
    start, end = clause[0].start, clause[-1].end
    verbs = [span for span in found if span.any_of("telling") and start <= span.start < end]
    # "It was the other bike" points at another value.
    points = any(s.any_of("article") and s.start == verb.end for verb in verbs for s in clause)
    return bool(verbs) and not points and held.names.isdisjoint(reply.message.words[start:end])
