"""Reading a typed reply to a confirmation.

A yes is proved, never guessed: every word must be agreement, courtesy, this very write said
again, or part of a separate question or request. A word that no pack knows spoils the proof.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile, takewhile
from typing import Literal, NamedTuple

from pydantic import field_validator

from surefoot.jsonable import Json
from surefoot.text import punctuation
from surefoot.text.consent import remarks, veto
from surefoot.text.consent.reply import AGREEMENT, VETOES, Clause, ParsedReply
from surefoot.text.consent.restatement import ACTION, CANCEL, CURRENCY, THING, describe
from surefoot.text.language import Language, Table
from surefoot.text.phrases import Phrases, Span, compile_phrases, find_all, has, segment
from surefoot.text.typos import Typos
from surefoot.text.writing import STOP, SplitText, is_foreign, split_words

_Kind = Literal[
    "yes", "assent", "praise", "courtesy", "glue", "wish", "it", "and", "also", "money",
    "no", "negation", "doubt", "change", "pointer", "bargain", "neutral",
    "ask", "fetch", "detail", "wh", "polar", "polar_if_asked", "particle", "but", "vintage",
    "perform", "offer", "object", "states", "firm", "approving", "plain", "stake", "musing",
    "timing", "report", "proviso", "limit", "innocent",
]  # fmt: skip
# Users' packs may still list these kinds, which nothing reads.
_RETIRED = ("mild", "term", "redirect", "probing", "article", "telling")

# Nobody needs more characters for a plain yes or no, and the cap bounds the work of proving one.
_LONGEST = 1000


@dataclass(frozen=True)
class ConsentReading:
    verdict: Literal["yes", "no", "change", "unclear", "other"]
    """`unclear` may be a yes or a no, so only the question put again can settle it."""
    rest: str = ""
    """After a yes, the further question or request. After a no, what else was said."""
    near_yes: bool = False
    """The verdict is `other`, though the reply starts by agreeing."""
    is_opposed: bool = False
    """Code is sure that this is no consent, whatever a model finds.

    Where it is not, and the verdict is `other`, only models can tell whether the reply agrees.
    """


class _Pack(Table):
    mended: str = ""
    words: dict[str, str] = {}
    phrases: dict[_Kind, list[str]]
    actions: dict[str, str] = {}
    things: dict[str, str] = {}
    currencies: dict[str, str] = {}
    all_of: dict[str, str] = {}

    @field_validator("phrases", mode="before")
    @classmethod
    def _without_retired(cls, phrases: object) -> object:
        if not isinstance(phrases, dict):
            return phrases
        return {kind: patterns for kind, patterns in phrases.items() if kind not in _RETIRED}

    @field_validator("phrases")
    @classmethod
    def _can_agree_and_refuse(cls, phrases: dict[_Kind, list[str]]) -> dict[_Kind, list[str]]:
        given = {str(kind) for kind, patterns in phrases.items() if patterns}
        needed = ("yes", *VETOES)
        if missing := [kind for kind in needed if kind not in given]:
            raise ValueError(f"needs at least one phrase for: {', '.join(missing)}")
        return phrases


class _Books(NamedTuple):
    phrases: Phrases
    """What a reply is cut into."""
    bargains: Phrases
    """These may lie across the phrases, as may the remarks."""
    remarks: Phrases
    cautions: Phrases
    """What only the veto searches for."""
    typos: Typos


def read_consent(
    text: str,
    languages: Sequence[Language],
    *,
    question: str = "",
    args: Mapping[str, Json] = {},
    tool: str = "",
    writes: int = 1,
) -> ConsentReading:
    """Judge `text` as the answer to `question`, which asks to call `tool` with `args`.

    `question` is all that is on the screen. A reply may repeat its values, such as a price.
    A question about several `writes` may be answered with "yes to all three".
    """
    books, bargains, asides, cautions, typos = zip(*map(_books, languages), strict=True)
    proposal = describe(question, args, tool, languages, books)
    message = _mended(split_words(text, languages), [*books, *bargains, proposal.phrases], typos)
    message = _without_all_of(message, languages, writes) if writes > 1 else message
    # Warnings are sought at every word, so that no phrase can swallow half of one.
    found = find_all([*message.words, STOP], [*books, *bargains])
    haggled = {i for span in found if span.any_of("bargain") for i in range(span.start, span.end)}
    spans = segment(message.words, [*books, proposal.phrases])
    reply = ParsedReply(message, proposal, spans, haggled, remarks.Remarks(message.words, asides))
    trails_off = punctuation.trails_off(text)
    plain = ConsentReading("other") if len(text) > _LONGEST else _as_plain(reply, found, trails_off)
    if plain.verdict == "yes":
        return plain
    if not _opens_in_a_pack(reply) and is_foreign(text, languages, question=question):
        return ConsentReading("other", near_yes=veto.starts_by_agreeing(reply))
    if plain.verdict in ("no", "unclear"):
        return replace(plain, is_opposed=True)
    warnings = find_all([*message.words, STOP], [*books, *bargains, *cautions])
    is_opposed = trails_off or veto.Veto(reply, warnings).stands()
    if is_opposed and plain.verdict == "change":
        return replace(plain, is_opposed=True)
    return ConsentReading("other", near_yes=veto.starts_by_agreeing(reply), is_opposed=is_opposed)


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the pack's `consent.toml` or `writing.toml` is wrong."""
    _books(language)


@cache
def _books(language: Language) -> _Books:
    pack = language.section("consent", _Pack)
    kinds = {str(kind): patterns for kind, patterns in pack.phrases.items()}
    families = {ACTION: pack.actions, THING: pack.things, CURRENCY: pack.currencies}
    for family, table in families.items():
        kinds |= {family + name: [pattern] for name, pattern in table.items()}
    bargains = {"bargain": kinds.pop("bargain", [])}
    asides = {kind: kinds.pop(kind, []) for kind in remarks.KINDS}
    cautions = {kind: kinds.pop(kind, []) for kind in veto.KINDS}
    return _Books(
        compile_phrases(language, "consent", kinds, pack.words),
        compile_phrases(language, "consent", bargains, pack.words),
        compile_phrases(language, "consent", asides, pack.words),
        compile_phrases(language, "consent", cautions, pack.words),
        Typos([pack.mended], is_word=lambda _: False),
    )


@cache
def _all_of(language: Language, writes: int) -> Phrases:
    pack = language.section("consent", _Pack)
    fitting = [pack.all_of[count] for count in ("any", str(writes)) if count in pack.all_of]
    return compile_phrases(language, "consent", {"all_of": fitting}, pack.words)


def _without_all_of(message: SplitText, languages: Sequence[Language], writes: int) -> SplitText:
    """The message less the words that take in every write, where their count is right."""
    spans = segment(message.words, [_all_of(language, writes) for language in languages])
    kept = [span.start for span in spans if not span.kinds]
    return SplitText(
        message.text, [message.words[at] for at in kept], [message.offsets[at] for at in kept]
    )


def _mended(message: SplitText, books: Sequence[Phrases], typos: Sequence[Typos]) -> SplitText:
    """The message with slips such as "confrim" put right."""
    words = list(message.words)
    for span in segment(words, books):
        if not span.kinds:
            word = words[span.start]
            # With another first letter it is likely another word: "lease", "pounds".
            meant = (mend for pack in typos if (mend := pack.mend(word)) != word)
            words[span.start] = next((mend for mend in meant if mend[0] == word[0]), word)
    return replace(message, words=words)


def _as_plain(reply: ParsedReply, found: list[Span], trails_off: bool) -> ConsentReading:
    is_doubted = trails_off or any(
        span.any_of(*VETOES) and not (reply.turns_aside(span) or reply.names_the_write(span))
        for span in found
    )
    return (None if is_doubted else _as_yes(reply)) or _as_refusal(reply)


def _opens_in_a_pack(reply: ParsedReply) -> bool:
    """Whether the packs know the whole first clause: "No, gracias", but not "No hay problema"."""
    clause = next(reply.clauses(), [])
    letters = sum(len(word) for s in clause for word in reply.message.words[s.start : s.end])
    # Every language has borrowed "ok".
    return all(span.kinds for span in clause) and (letters > len("ok") or has(clause, "no"))


def _as_yes(reply: ParsedReply) -> ConsentReading | None:
    agreed: Clause = []
    further: list[Clause] = []
    for clause in reply.clauses():
        if further and all(span.any_of("also", "courtesy") for span in clause):
            further[-1] += clause
            continue
        head, tail = reply.split(clause)
        # In "tell me the fee, then go ahead", the order matters.
        if further and has(head, "assent", *reply.proposal.action):
            return None
        agreed += [] if further else head
        further += [tail] if tail else []
    if not _grants(reply, agreed) or not _are_separate(reply, further):
        return None
    starts = (span.start for clause in further for span in clause if not span.any_of("and"))
    return ConsentReading("yes", reply.message.since(next(starts)) if further else "")


def _are_separate(reply: ParsedReply, further: list[Clause]) -> bool:
    has_asked = False
    for clause in further:
        asks = reply.asks(clause) or (has_asked and reply.asks_on(clause))
        if not (asks or reply.adds(clause)):
            return False
        has_asked = asks
    return True


def _grants(reply: ParsedReply, agreed: Clause) -> bool:
    # "It's fine" is also how people decline, so a phrase listed as courtesy too is not enough.
    if any(span.any_of(*AGREEMENT) and not span.any_of("courtesy") for span in agreed):
        return True
    # "Refund it" agrees. "Cancel it" may mean the order, or this very question.
    action = reply.proposal.action
    said = [span for span in agreed if not span.any_of("courtesy", "it", "perform")]
    command = len(agreed) > len(said) == 1 and has(said, *action) and not agreed[0].any_of("it")
    return command and not has(agreed, "states") and CANCEL not in action


def _as_refusal(reply: ParsedReply) -> ConsentReading:
    write = reply.proposal
    clauses = [[s for s in clause if s.kinds != {"courtesy"}] for clause in reply.clauses()]
    said = [span for clause in clauses for span in clause]
    declining = ("no", "glue", "wish", "it", "value", CANCEL, *write.action, *write.things)
    answer = list(dropwhile(lambda span: span.any_of("yes", "musing"), said))
    refusal = list(takewhile(lambda span: span.any_of(*declining), answer))
    noes = [index for index, span in enumerate(refusal) if span.any_of("no")]
    if refusal and refusal == answer and not reply.questioned(refusal):
        # A bare "cancel" backs out, unless cancelling is the very thing on offer.
        cancels = any(has(clause, CANCEL) and not has(clause, "no") for clause in clauses)
        if cancels and CANCEL in write.action:
            return ConsentReading("unclear")
        if noes or (cancels and answer == said):
            return ConsentReading("no")
    elif noes and not reply.questioned(answer[: noes[-1] + 1]):
        return _after_no(reply, answer[noes[-1] + 1 :])
    haggles = reply.haggles(said) and not has(said, "doubt")
    return ConsentReading("change" if haggles or _differs(reply, said) else "other")


def _after_no(reply: ParsedReply, rest: Clause) -> ConsentReading:
    if has(rest, "assent") and reply.restates(rest):
        return ConsentReading("other")
    # Other terms need no number: "the blue one", "send it to my office".
    verbs = (ACTION + "change", *reply.proposal.action)
    hinted = rest[0].any_of("pointer") or has(rest, *verbs) or reply.haggles(rest)
    redirects = hinted and not has(rest, "no", "negation") and not reply.asks(rest)
    if redirects or _differs(reply, rest):
        return ConsentReading("change")
    return ConsentReading("no", reply.message.since(rest[0].start))


def _differs(reply: ParsedReply, spans: Clause) -> bool:
    return has(spans, "change") or (bool(reply.numbers(spans)) and not reply.asks(spans))
