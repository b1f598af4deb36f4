"""Ids: each must come from a tool, the host or the customer, and go with its own name."""

from collections import Counter
from collections.abc import Iterator

from surefoot.grounding.evidence import Claim
from surefoot.grounding.known import Known
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import has, shape


def check_ids(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each id in the reply, held against the evidence."""
    seen = set()
    for sentence in (sentence for sentence in sentences if sentence.ids):
        yield from _misnamed(sentence, known)
        example = sentence.is_led_by("example")
        ending = False
        for at, token in enumerate(sentence.tokens):
            if not token.roles and token.kind != "id":
                continue
            example = example or "example" in token.roles
            ending = ending or "ending" in token.roles
            if token.kind != "id" or token.text in seen:
                continue
            text = sentence.words(token)
            origin = _origin(token.text, known, ending=ending)
            ending = False
            if origin:
                why = f"{text} comes from {origin}"
                yield Claim(kind="id", text=text, verdict="supported", evidence=origin, why=why)
            elif example or has(sentence.tokens[max(at - 2, 0) : at], "sample"):
                continue
            else:
                why = f"no tool returned {text}, and the customer did not give it"
                yield Claim(kind="id", text=text, verdict="unsupported", evidence=None, why=why)
            seen.add(token.text)


def _misnamed(sentence: Sentence, known: Known) -> Iterator[Claim]:
    """A real id, but beside the name of another thing: "the lamp (BULB-202)"."""
    if sentence.has("not", "none", "but", "like", "example"):
        return
    text = sentence.text.lower()
    spoken = [name for name in known.names if name in text]
    if not spoken:
        return
    kinds = Counter(shape(code) for code in {token.text for token in sentence.ids})
    for token in (token for token in sentence.ids if kinds[shape(token.text)] == 1):
        holders = [source for source in known.sources if token.text in source.ids]
        own = [name for s in holders for name, ids in s.names.items() if token.text in ids]
        # Its own name may be shortened: any word of it will do.
        if own and not any(word in text for name in own for word in name.split()):
            code, ref = sentence.words(token), holders[0].fact.ref
            why = f"{code} does not go with {min(spoken)!r}"
            yield Claim(kind="id", text=code, verdict="contradicted", evidence=ref, why=why)


def _origin(code: str, known: Known, *, ending: bool) -> str | None:
    for source in known.sources:
        if code in source.ids or (ending and any(held.endswith(code) for held in source.ids)):
            return source.fact.ref
    return known.writer_of(code)
