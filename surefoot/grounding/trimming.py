"""What is left of a reply once the sentences that fail its checks are taken out."""

import re
from collections.abc import Sequence

from surefoot.grounding.evidence import Claim
from surefoot.grounding.sentences import BULLET, Sentence, as_typed, read_reply
from surefoot.grounding.tokens import has
from surefoot.grounding.words import ClaimWords, lexicon_of

_GAPS = re.compile(r"\n{3,}")
# Fewer tokens than this, with no question among them, are courtesy and no answer.
_LEAST_TOKENS = 5


def without_claims(reply: str, claims: Sequence[Claim], words: Sequence[ClaimWords]) -> str:
    """The reply less the sentences that make these claims, or "" if the rest can't stand alone.

    The rest stands alone if it is at least half of the reply, and nothing in it leans on what was
    cut: a list on its opening line, or "it" on the sentence before. Cutting can change what the
    rest claims, so check the result again.
    """
    if not claims:
        return reply
    lexicon = lexicon_of(tuple(words))
    lines = [as_typed(line) for line in reply.splitlines()]
    parts = [part for line in lines for part in line if part.strip()]
    read = {part: read_reply(part, lexicon) for part in parts}
    cut = {part for part in parts if any(_makes(s, claim) for s in read[part] for claim in claims)}
    is_found = all(any(_makes(s, c) for part in cut for s in read[part]) for c in claims)
    kept = [sentence for part in parts if part not in cut for sentence in read[part]]
    if not is_found or _is_data(reply) or not _is_enough(kept, len(parts)):
        return ""
    for before, part in zip(["", *parts], parts, strict=False):
        # A list that lacks an entry, or its heading, says something else than it did.
        if part in cut and (BULLET.match(part) or part.rstrip("* ").endswith((":", "："))):
            return ""
        if before in cut and part not in cut and _leans_back(read[part]):
            return ""
    text = "\n".join("".join(part for part in line if part not in cut).rstrip() for line in lines)
    return _GAPS.sub("\n\n", text).strip()


def _makes(sentence: Sentence, claim: Claim) -> bool:
    if claim.kind != "action":
        return any(sentence.words(token) == claim.text for token in sentence.tokens)
    return claim.text.removesuffix("…") in sentence.text


def _is_data(reply: str) -> bool:
    return reply.lstrip().startswith(("{", "[", "`"))


def _is_enough(kept: list[Sentence], before: int) -> bool:
    told = [sentence for sentence in kept if not sentence.has("closing")]
    size = sum(len(sentence.tokens) for sentence in told)
    return 2 * len(kept) >= before and size >= _LEAST_TOKENS


def _leans_back(sentences: list[Sentence]) -> bool:
    opening = [token for sentence in sentences[:1] for token in sentence.tokens]
    links = has(opening[:1], "pronoun", "and", "but") and not has(opening[:1], "ask")
    return links or has(opening, "anaphor")
