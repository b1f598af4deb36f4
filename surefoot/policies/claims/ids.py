"""Ids: each must come from a tool, the host or the customer, and go with its own price."""

from collections.abc import Iterator

from surefoot.policies.claims.evidence import Claim
from surefoot.policies.claims.known import Known, codes
from surefoot.policies.claims.sentences import Sentence


def check_ids(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    seen = set()
    for sentence in sentences:
        example = sentence.lead is not None and "example" in sentence.lead.roles
        ending = False
        for at, token in enumerate(sentence.tokens):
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
            elif example or any("sample" in t.roles for t in sentence.tokens[max(at - 2, 0) : at]):
                continue
            else:
                why = f"no tool returned {text}, and the customer did not give it"
                yield Claim(kind="id", text=text, verdict="unsupported", evidence=None, why=why)
            seen.add(token.text)


def _origin(code: str, known: Known, *, ending: bool) -> str | None:
    for source in known.sources:
        if code in source.ids or (ending and any(held.endswith(code) for held in source.ids)):
            return source.fact.ref
    return next((who for who, text in known.texts if code in codes(text)), None)
