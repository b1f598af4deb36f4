"""An answer from help articles must keep to their figures, their names and most of their words."""

from collections.abc import Iterator

from surefoot.grounding.evidence import Claim
from surefoot.grounding.known import Known
from surefoot.grounding.scope import is_noun
from surefoot.grounding.sentences import Sentence, read_reply
from surefoot.grounding.tokens import DIGITS, Token
from surefoot.jsonable import clip

# With fewer new words than this, a sentence is taken for courtesy or a paraphrase.
_FEW_WORDS = 3


def check_passages(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each sentence that strays from the help articles just found."""
    newest = next(iter(known.sources), None)
    if newest is None or not isinstance(newest.fact.result, dict):
        return
    if not isinstance(newest.fact.result.get("passages"), list):
        return
    results = [text for source in known.sources for r in source.records for text in r.texts]
    held = "\n".join([*results, *(text for _, text in known.texts)])
    words = known.lexicon.stems(held)
    tokens = [token for sentence in read_reply(held, known.lexicon) for token in sentence.tokens]
    numbers = {number for token in tokens for number in _numbers(token, known)}
    for sentence in sentences:
        if sentence.asks or sentence.has("closing", "regret", "me"):
            stray = _stray_figures(sentence, numbers, known)
        else:
            stray = _stray_figures(sentence, numbers, known) or _stray_words(sentence, words, known)
        if stray:
            why = f"no passage says {clip(', '.join(map(sentence.words, stray)), 80)!r}"
            text = clip(sentence.text, 300)
            yield Claim(kind="citation", text=text, verdict="unsupported", evidence=None, why=why)


def _numbers(token: Token, known: Known) -> set[str]:
    spelled = known.lexicon.numerals.get(token.text)
    return set(DIGITS.findall(token.text if spelled is None else str(spelled)))


def _stray_figures(sentence: Sentence, numbers: set[str], known: Known) -> list[Token]:
    """Periods, speeds and the like. Sums of money and ids have checks of their own."""
    following = [*sentence.tokens[1:], None]
    return [
        token
        for token, after in zip(sentence.tokens, following, strict=True)
        if token.kind in ("number", "measure") or (after and after.has("unit"))
        if token.cents is None and not _numbers(token, known) <= numbers | {"1"}
    ]


def _stray_words(sentence: Sentence, words: set[str], known: Known) -> list[Token]:
    """A name that no passage has, or a sentence's words if most of them are new."""
    stems = known.lexicon.stems
    nouns = [token for token in sentence.tokens if token.kind == "word" and is_noun(token)]
    # Without spaces, a character is known if it is in a known pair.
    near = {t.start: sentence.text[max(t.start - 1, 0) : t.end + 1] for t in nouns}
    new = [
        t for t in nouns if words.isdisjoint(stems(t.text if t.text.isascii() else near[t.start]))
    ]
    scripts = {word.isascii() for word in words}
    new = [token for token in new if token.text.isascii() in scripts and stems(near[token.start])]
    names = [token for token in new if token.start and sentence.text[token.start].isupper()]
    return names or (new if len(new) >= _FEW_WORDS and 3 * len(new) > 2 * len(nouns) else [])
