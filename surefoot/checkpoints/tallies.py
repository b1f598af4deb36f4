"""Each turn's outcome, counted as it commits, so that searches and reports read no journal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from surefoot.checkpoints.database import Transaction
from surefoot.checkpoints.endings import action_of
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.pendings import searchable
from surefoot.jsonable import clean, clip
from surefoot.state import AgentState, Frozen
from surefoot.text.folding import collapsed
from surefoot.text.punctuation import PUNCTUATION

SessionOutcome: TypeAlias = Literal[
    "written", "answered", "refused", "declined", "rejected", "expired", "not_covered",
    "handed_back", "abandoned", "error", "no_request", "with_staff", "with_customer",
]  # fmt: skip

WORD_CHARS = 60
"""The pieces of a searched text overlap by this much, so a word this long is whole in one."""
_PIECE_CHARS = 400  # PostgreSQL indexes no row of more than 2,700 bytes.
_NAME_CHARS = 200
_ENDS = " " + PUNCTUATION.full_stops + PUNCTUATION.question_marks
_BY_REASON: dict[str, SessionOutcome] = {
    "rejected": "rejected",
    "declined": "declined",
    "cancel": "declined",
    "withdrawn": "declined",
    "withdraws": "declined",
    "did_not_happen": "error",
    "accepted": "written",
    "out_of_scope": "not_covered",
    "handed_back": "handed_back",
    "left_handoff": "handed_back",
    "expired": "expired",
    "reply_supported": "answered",
    "reply_rewritten": "answered",
    "reply_trimmed": "answered",
}


# Surefoot's own gates ask nobody, so only their reason code shows that they refused.
_GATES = (
    "unknown_tool", "bad_arguments", "too_large", "invented_id", "skipped_step", "tool_disabled",
)  # fmt: skip


class Objection(Frozen):
    """What stood in the way of a step: a refusal, a review, a blocked reply or the reviewer."""

    kind: Literal["refusal", "review", "blocked_reply", "reviewer"]
    code: str
    rule: str = ""
    """The host's rule or tool that objected. It is empty for a check of Surefoot's own."""
    message: str = ""


def objections(step: Step) -> Iterator[Objection]:
    """Each objection that a step's journal holds."""
    for exchange in step.exchanges:
        answer, rule = exchange.output or {}, exchange.name
        if exchange.kind == "rules":
            rule, reviews = exchange.input["rule"], answer.get("reviews", {})
            # A rule also asks for a review before the customer's yes, and after the approval.
            for code, message in reviews.items() if step.decision.reason in reviews else ():
                yield Objection(kind="review", code=code, rule=rule, message=message)
            answer = answer.get("refusal") or {}
        if exchange.kind == "review" and answer.get("objects_to") and rule != "consent":
            conditions = exchange.input["conditions"]
            quoted = [conditions[at] for at in answer["objects_to"] if at < len(conditions)]
            quotes = (f'"{words}"' for words in quoted or [answer.get("clause")] if words)
            message = " ".join([answer.get("reason", ""), *quotes]).strip()
            yield Objection(kind="reviewer", code=rule, message=message)
        elif exchange.kind == "reply_rule":
            continue  # It counts as a blocked reply.
        elif answer.get("status") == "refused" or answer.get("code") == "rule_error":
            message = answer.get("detail") or answer.get("message", "")
            code = answer.get("code", "refused")
            yield Objection(kind="refusal", code=code, rule=rule, message=message)
    if step.node == "safety_check" and step.decision.reason in _GATES:
        yield Objection(kind="refusal", code=step.decision.reason)
    if step.decision.reason in ("reply_rewritten", "reply_trimmed", "reply_replaced"):
        false = (claim for claim in step.claims if claim.get("verdict") != "supported")
        message = "\n".join(dict.fromkeys(f"{c.get('text')!r}: {c.get('why')}" for c in false))
        yield Objection(kind="blocked_reply", code=step.decision.reason, message=message)


def pieces(*texts: str) -> Iterator[tuple[int, str, str]]:
    """The rows by which search finds these texts."""
    text = collapsed(clean(" ".join(texts)))
    for start in range(0, max(1, len(text) - WORD_CHARS), _PIECE_CHARS - WORD_CHARS):
        yield 0, "words", text[start : start + _PIECE_CHARS]


def insert(
    tx: Transaction, session_id: str, at: float, rows: Iterable[tuple[int, str, str]]
) -> None:
    """Add rows of a turn's number, a kind and a name, in one statement."""
    if values := [(session_id, kind, name, turn, at) for turn, kind, name in rows if name]:
        places = ", ".join(["(?, ?, ?, ?, ?)"] * len(values))
        tx.change(
            f"INSERT INTO surefoot_tallies VALUES {places} ON CONFLICT DO NOTHING",
            *(value for row in values for value in row),
        )


@dataclass(frozen=True)
class Tally:
    """One turn, with the states around it."""

    before: AgentState
    after: AgentState
    steps: Sequence[Step]
    has_given_up: bool = False
    """The customer has withdrawn a case before any colleague answered it."""

    def columns(self) -> dict[str, Any]:
        """The columns of the session's row that this turn sets."""
        after, asked = self.after, self.after.question
        # "What can I do for you?" and a model's "Anything else?" leave nothing unfinished.
        is_unfinished = after.is_busy or (asked and asked.kind == "intent")
        waits = "with_customer" if is_unfinished else None
        found: dict[str, Any] = {
            "waits": "with_staff" if after.cases else waits,
            "tokens": after.memory.tokens,
            "cost": after.memory.cost,
        }
        if self.before.event is None:
            found["started_at"] = after.input.at.timestamp()
            found["first_message"] = clip(after.input.text, _NAME_CHARS)
        if after.cases or after.input.kind == "reply":
            found["had_staff"] = 1
        if self._ending:
            found["outcome"], found["reason"] = self._ending
        return found

    def store(self, tx: Transaction) -> None:
        """Add the turn's rows. What is only searched for, and never counted, is kept once."""
        state, turn = self.after, self.steps[0].turn
        rows = [(turn, *pair) for pair in self._counted()] + [(0, *p) for p in self._searched()]
        named = dict.fromkeys((n, kind, clip(name, _NAME_CHARS)) for n, kind, name in rows)
        insert(tx, state.session_id, state.input.at.timestamp(), [*named, *pieces(*self._words())])

    @cached_property
    def _objections(self) -> list[Objection]:
        return [objection for step in self.steps for objection in objections(step)]

    @cached_property
    def _ending(self) -> tuple[SessionOutcome, str] | None:
        """How a request ended in this turn, if one did, and the code of its refusal."""
        refusals = [found.code for found in self._objections if found.kind == "refusal"]
        calls = [e.output["status"] for s in self.steps for e in s.exchanges if e.kind == "tool"]
        if self.after.reply.receipts:
            return "written", ""
        if self.has_given_up:
            return "abandoned", ""
        if refusals[-1:] == ["no_article"]:
            return "not_covered", ""
        if refusals:
            return "error" if self.after.reply.failed else "refused", refusals[-1]
        asked = [e.output for s in self.steps for e in s.exchanges if e.kind == "model"]
        failures = [failure.kind for step in self.steps for failure in step.failures]
        if "model_outage" in failures and asked and asked[-1].get("error"):
            return "error", "model_outage"
        for step in self.steps:
            if outcome := _BY_REASON.get(step.decision.reason):
                return outcome, ""
        if calls and calls[-1] != "ok":
            return "error", failures[-1] if failures else ""
        return ("answered", "") if calls else None

    def _counted(self) -> Iterator[tuple[str, str]]:
        yield from ((o.kind, o.code) for o in self._objections if o.kind != "review")
        known = {case.pending.id for case in self.before.cases}
        for case in self.after.cases:
            if case.pending.brief and case.pending.id not in known:
                yield from ((case.pending.kind, code) for code in case.pending.brief.reasons)
        event = self.after.input
        if any(step.decision.reason == "out_of_scope" for step in self.steps):
            yield "not_covered", collapsed(event.text).strip(_ENDS)
        if any(objection.code == "no_article" for objection in self._objections):
            yield "no_article", collapsed(event.text or self.after.request.text).strip(_ENDS)
        if (action := action_of(event)) and not event.gave_up:
            yield "decision", f"{action}:{event.by}"

    def _words(self) -> Iterator[str]:
        """What this turn has added to all that staff can read of the session."""
        before, after = self.before, self.after
        if before.event is None or after.input.kind == "identify":
            yield after.user_id
        for part in after.input.messages:
            yield from (part.text, *(file.name for file in part.attachments))
        yield from (after.input.by or "", *after.reply.lines)
        if after.question and after.question != before.question:
            yield after.question.text
        yield from (receipt.summary for receipt in after.reply.receipts)
        known = {case.pending.id for case in before.cases}
        yield from (searchable(c.pending) for c in after.cases if c.pending.id not in known)

    def _searched(self) -> Iterator[tuple[str, str]]:
        if self.before.event is None:
            yield "id", collapsed(self.after.session_id)
        yield "tool", self.after.tool_in_hand or ""
        for step in self.steps:
            yield from (("tool", e.name) for e in step.exchanges if e.kind in ("tool", "rules"))
            yield from (("failure", failure.kind) for failure in step.failures)
        yield from (("rule", objection.rule) for objection in self._objections)
        if any(objection.kind == "refusal" for objection in self._objections):
            yield "outcome", "refused"
        if self._ending:
            yield "outcome", self._ending[0]
