"""A plain report of a write needs a receipt. Where anything might bear one out, code abstains."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from surefoot.grounding.evidence import Claim, Fact, Grounds, Verdict, searchable
from surefoot.grounding.ids import id_pattern
from surefoot.grounding.reports import ActionReport, find_reports
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import shape, terms, tokenize
from surefoot.grounding.words import Lexicon
from surefoot.jsonable import clip, leaves

_WORDS = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


@dataclass(frozen=True)
class Purpose:
    """What a write does and to what, read from the words that its author gave it."""

    actions: set[str]
    name: set[str]
    """The terms in its name."""
    wording: set[str]
    """The terms in its name, description and templates."""


@lru_cache(maxsize=512)
def _purpose(tool: str, wording: str, lexicon: Lexicon) -> Purpose:
    named, told = tokenize(_HUMP.sub(" ", tool), lexicon), tokenize(wording, lexicon)
    actions = [token.action for token in named if token.action]
    actions = actions or [token.action for token in told if token.action][:1]
    verb = terms(named[:1], lexicon)
    return Purpose(verb.union(actions), terms(named, lexicon), terms([*named, *told], lexicon))


def check_actions(
    sentences: list[Sentence], evidence: Grounds, lexicon: Lexicon
) -> Iterator[Claim]:
    """A claim for each report of a write that is plainly false, or that a receipt bears out."""
    books = _Books(evidence, lexicon)
    for report in find_reports(sentences, lexicon):
        if books.is_of_a_write(report) and (judged := books.judge(report)):
            verdict, ref, why = judged
            text = clip(report.sentence.text, 300)
            yield Claim(kind="action", text=text, verdict=verdict, evidence=ref, why=why)


class _Books:
    """The session's writes and reads, as one reply is held against them."""

    def __init__(self, evidence: Grounds, lexicon: Lexicon) -> None:
        self._evidence, self._lexicon = evidence, lexicon
        self._tools = {name: _purpose(name, t, lexicon) for name, t in evidence.writes.items()}
        self._receipts = [fact for fact in reversed(evidence.facts) if fact.write]
        self._reads = [fact for fact in evidence.facts if not fact.write and fact.result]
        self._terms: dict[str, set[str]] = {}

    def is_of_a_write(self, report: ActionReport) -> bool:
        """Whether the report is of a write, and not of a look-up or of the conversation itself."""
        action, tools = report.action, self._tools.values()
        is_about = any(report.nouns & tool.wording for tool in tools)
        if not action:  # "Done" and "the ticket is confirmed" are, and "well done" is not.
            return is_about or not report.nouns or (report.is_deed and report.verb.has("ongoing"))
        if report.form == "record" and report.nouns and not (is_about or report.ids):
            return action in self._lexicon.paying  # "The clinic is closed on Sundays" is not.
        if self._doing(action) and action not in self._lexicon.broad:
            return True
        if action in self._lexicon.broad:  # "I have updated the summary" is not.
            return is_about or (bool(self._doing(action)) and not report.nouns)
        if action in self._lexicon.shown_by:
            return report.form != "record" or action in self._lexicon.paying
        # Any other verb counts if it is plainly said of a thing that a write is described by.
        is_read = any(action in _purpose(f.tool, "", self._lexicon).name for f in self._reads)
        return report.is_deed and is_about and not is_read

    def judge(self, report: ActionReport) -> tuple[Verdict, str | None, str] | None:
        name = repr(report.sentence.words(report.verb))
        if report.form != "own" and self._may_be_known(report):
            return None
        if not (fitting := [fact for fact in self._receipts if self._may_show(fact, report)]):
            if self._evidence.has_case and not (report.is_finished and self._doing(report.action)):
                return None  # It may tell of what was passed to a colleague.
            return "unsupported", None, f"no receipt or record shows {name}"
        ref = fitting[0].ref
        if report.is_finished and all(fact.under_way for fact in fitting):
            # "I have sent your request" is true of a refund that is under way.
            is_plain = any(report.action in self._purpose(fact).actions for fact in fitting)
            if is_plain or not (report.action or report.nouns):
                return "contradicted", ref, f"{name} is under way, and is not done yet"
            return None
        if code := _other_record(report, fitting, self._receipts):
            return "contradicted", ref, f"what shows {name} is not for {code.upper()}"
        if too_much := next(
            (token for token in report.sums if self._is_too_much(token.text)), None
        ):
            return "contradicted", ref, f"the receipts show less than {too_much.text}"
        own = (fact.ref for fact in fitting if report.action in self._purpose(fact).actions)
        return ("supported", ref, f"{ref} shows {name}") if (ref := next(own, "")) else None

    def _is_too_much(self, figure: str) -> bool:
        """Whether nobody gave a sum, and the receipts' figures can't add up to it."""
        claimed = Decimal(figure.replace(",", ""))
        if not (self._paid and claimed > sum(self._paid)) or claimed in self._given:
            return False
        # A receipt may hold only a quantity, or a part of what a read has priced.
        return not any(claimed / count in self._given for count in self._paid if count)

    @cached_property
    def _paid(self) -> list[Decimal]:
        """The receipts' figures. The digits of an id are none."""
        tokens = (t for fact in self._receipts for t in tokenize(fact.text, self._lexicon))
        return [n for t in tokens if t.kind in ("number", "measure") for n in _figures(t.text)]

    @cached_property
    def _given(self) -> set[Decimal]:
        known = self._evidence
        texts = [*(f.text for f in known.facts), *known.said, known.instructions]
        return set(_figures(searchable([texts, known.given])))

    def _may_be_known(self, report: ActionReport) -> bool:
        """Whether a read or the customer may have told of it, so that it needs no receipt."""
        verbs = {report.action} | terms([report.verb], self._lexicon)
        if report.form == "record" and verbs & self._told:
            return True
        if report.form == "record" or not report.action:
            # A record's history may be told in words that the record does not use.
            if self._reads and (report.ids or report.sentence.has("was") or not report.is_finished):
                return True
            verbs |= report.nouns
        elif report.verb.has("finished", "moved"):
            verbs = {report.action}
        return any(
            verbs & self._terms_of(fact)
            and (not report.ids or any(_holds(fact, code) for code in report.ids))
            for fact in self._reads
        )

    def _may_show(self, receipt: Fact, report: ActionReport) -> bool:
        """A receipt may be told in any words, except those that plainly name another tool."""
        action, own = report.action, self._purpose(receipt)
        rivals = self._doing(action)
        if not rivals or own.actions.isdisjoint(self._lexicon.shown_by):
            return True
        return bool(
            action in own.wording | self._terms_of(receipt)
            or own.actions & self._lexicon.shown_by.get(action, set())
            or report.nouns & own.name.difference(*(rival.name for rival in rivals))
        )

    def _doing(self, action: str) -> list[Purpose]:
        return [tool for tool in self._tools.values() if action in tool.actions]

    def _purpose(self, fact: Fact) -> Purpose:
        return self._tools.get(fact.tool) or _purpose(fact.tool, "", self._lexicon)

    def _terms_of(self, fact: Fact) -> set[str]:
        if fact.ref not in self._terms:
            self._terms[fact.ref] = self._terms_in(f"{_HUMP.sub(' ', fact.tool)} {fact.text}")
        return self._terms[fact.ref]

    @cached_property
    def _told(self) -> set[str]:
        return self._terms_in(" ".join([*self._evidence.said, self._evidence.instructions]))

    def _terms_in(self, text: str) -> set[str]:
        words = " ".join(dict.fromkeys(_WORDS.findall(text)))
        tokens = tokenize(words, self._lexicon)
        # "Refundable" has the stem of "refund", but does not name that action.
        stems = terms(tokens, self._lexicon) - self._lexicon.shown_by.keys()
        return stems | {token.action for token in tokens if token.action}


def _other_record(report: ActionReport, fitting: list[Fact], receipts: list[Fact]) -> str | None:
    """An id of the kind that these writes took, if the report names none that any write holds."""
    kinds = {shape(str(value).lower().lstrip("#")) for f in fitting for value in leaves(f.args)}
    named = [code for code in report.ids if shape(code) in kinds and not code.isdecimal()]
    is_held = any(_holds(fact, code) for fact in receipts for code in named)
    return named[0] if named and not is_held else None


def _figures(text: str) -> list[Decimal]:
    return [Decimal(figure.replace(",", "")) for figure in _FIGURE.findall(text)]


def _holds(fact: Fact, code: str) -> bool:
    return re.search(id_pattern(code), fact.text) is not None
