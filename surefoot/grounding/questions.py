"""Replies that only ask, which are the ones that code is sure are harmless."""

from collections.abc import Sequence

from surefoot.grounding.sentences import Sentence, is_readable, read_reply
from surefoot.grounding.tokens import Token, has
from surefoot.grounding.words import lexicon_of, words_of
from surefoot.text.acts import read_act
from surefoot.text.language import Language

_LONGEST = 20
# A question with one of these may report a deed, take one for granted, promise one or name a sum.
_TELLING = (
    "past", "done", "finished", "moved", "did", "did_after", "was", "will", "fresh", "being",
    "underway", "currency", "but", "not", "none", "if_after", "presumes",
)  # fmt: skip


def only_asks(reply: str, languages: Sequence[Language]) -> bool:
    """Whether the reply is plain questions alone, with at most a bare greeting beside them.

    The session's language comes first. If its pack has no `claims.toml`, the answer is no.
    """
    lexicon = lexicon_of(words_of(languages))
    sentences = read_reply(reply, lexicon)
    asked = [s for s in sentences if read_act(s.text, languages) != "greet" or s.has(*_TELLING)]
    questions = [_after_greeting(sentence, languages) for sentence in asked]
    return bool(asked) and is_readable(asked, lexicon) and all(map(_is_plain, questions))


def _after_greeting(sentence: Sentence, languages: Sequence[Language]) -> list[Token]:
    first, *rest = sentence.clauses
    if rest and read_act(sentence.text[: first[-1].end], languages) == "greet":
        return sentence.tokens[len(first) + 1 :]
    return sentence.tokens


def _is_plain(tokens: list[Token]) -> bool:
    """Whether the tokens are one short question, in which no statement can hide."""
    if not 1 < len(tokens) <= _LONGEST or tokens[-1].text != "?":
        return False
    words = tokens[:-1]
    if words[-1].has("ask_after"):
        words = words[:-1]
    elif not (
        words[0].has("ask", "is", "may") or (not words[0].text.isascii() and has(words, "ask"))
    ):
        return False
    if has(words, *_TELLING) or not all(t.text[0].isalnum() and t.kind != "number" for t in words):
        return False
    for at, token in enumerate(words):
        before, after = words[:at], words[at + 1 : at + 2]
        # A verb after a subject opens a statement: "Are you glad that the table is yours?"
        has_subject = has(before, "you", "me", "definite", "pronoun") or any(
            " " in word.text and word.has("ask") for word in before
        )
        if token.has("is", "perfect") and has_subject and token.text.isascii():
            return False
        # "Your refund" takes one for granted, and "your booking number" does not.
        is_owned = has(before[-3:], "definite") and not has(before[-1:], "may", "me", "preposition")
        if token.has("do") and (is_owned or has(after, "describes")) and not has(after, "label"):
            return False
    return True
