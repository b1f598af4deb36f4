"""The objections to a model's reply that code is sure of. A reviewer judges everything else."""

from collections.abc import Sequence

from surefoot.grounding.actions import check_actions
from surefoot.grounding.evidence import Claim, Fact, Grounds
from surefoot.grounding.ids import check_ids
from surefoot.grounding.sentences import is_readable, read_reply
from surefoot.grounding.trimming import without_claims
from surefoot.grounding.words import ClaimWords, lexicon_of

__all__ = ["Claim", "ClaimWords", "Fact", "Grounds", "check_reply", "without_claims"]


def check_reply(reply: str, evidence: Grounds, words: Sequence[ClaimWords]) -> list[Claim]:
    """The claims that code can judge. In a language that `words` lack, those are ids and links."""
    lexicon = lexicon_of(tuple(words))
    sentences = read_reply(reply, lexicon)
    readable = is_readable(sentences, lexicon)
    actions = check_actions(sentences, evidence, lexicon) if readable else ()
    return list(dict.fromkeys([*actions, *check_ids(sentences, evidence, is_readable=readable)]))
