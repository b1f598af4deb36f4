"""Hold a model's reply against the evidence: what does it claim, and what shows it?"""

from collections.abc import Sequence

from surefoot.grounding.actions import check_actions
from surefoot.grounding.amounts import check_amounts
from surefoot.grounding.citations import check_citations
from surefoot.grounding.evidence import Claim, Evidence, Fact
from surefoot.grounding.ids import check_ids
from surefoot.grounding.known import Known
from surefoot.grounding.passages import check_passages
from surefoot.grounding.presumptions import check_presumptions
from surefoot.grounding.sentences import read_reply
from surefoot.grounding.statuses import check_statuses
from surefoot.grounding.trimming import without_claims
from surefoot.grounding.words import ClaimWords, lexicon_of

__all__ = ["Claim", "ClaimWords", "Evidence", "Fact", "check_reply", "without_claims"]

_CHECKS = (
    check_actions,
    check_presumptions,
    check_ids,
    check_amounts,
    check_statuses,
    check_citations,
    check_passages,
)


def check_reply(reply: str, evidence: Evidence, words: Sequence[ClaimWords]) -> list[Claim]:
    """Every claim in the reply, with its verdict. It may be sent if all are supported."""
    lexicon = lexicon_of(tuple(words))
    sentences = read_reply(reply, lexicon)
    known = Known(evidence, lexicon)
    return list(dict.fromkeys(claim for check in _CHECKS for claim in check(sentences, known)))
