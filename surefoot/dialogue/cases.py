"""The cases that wait for staff, each with a brief that they can act on."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from surefoot.dialogue.reply import Reply
from surefoot.jsonable import canonical, clip
from surefoot.state import (
    ANSWER_TO_STAFF,
    Args,
    Brief,
    Call,
    Case,
    CaseKind,
    Outcome,
    Owner,
    Pending,
    Reviewers,
    UnderWay,
)
from surefoot.state.session import TAKEN_OVER

_ASKED_CHARS = 1000


class Cases(Owner):
    """The state's cases enter the inbox when the turn commits."""

    OWNS = {"cases", "under_way"}

    def __init__(self, reply: Reply, new_id: Callable[[str], str], review_ttl: timedelta) -> None:
        super().__init__(reply.state)
        self._reply, self._new_id, self._review_ttl = reply, new_id, review_ttl

    def open(
        self,
        kind: CaseKind,
        reasons: Sequence[str],
        call: Call | None = None,
        outcome: Outcome | None = None,
        reviewers: Mapping[str, Reviewers] | None = None,
        is_about_message: bool = False,
    ) -> None:
        """Open a case, about a call or else about the whole conversation.

        `reviewers` is what the host's rules ask for, by reason. They all name one queue.
        """
        state, wanted = self.state, (reviewers or {}).items()
        queue = next((who.queue for _, who in wanted), None)
        brief = self._brief(reasons, call, outcome, is_about_message).but(
            messages={code: who.message for code, who in wanted if who.message},
            approvals=max((who.approvals for _, who in wanted if kind == "review"), default=1),
            approved_by=call.review.approvers(reasons, queue) if call else [],
        )
        action = call and self._reply.wording.action(call.tool, call.args, call.labels)
        pending = Pending(
            id=self._new_id(kind),
            session_id=state.session_id,
            kind=kind,
            tool=call.tool if call else None,
            args=call.args if call else {},
            quote=call.asked.quote if call and call.asked else None,
            summary=action or clip(brief.asked, 200),
            expires_at=state.input.at + self._review_ttl if kind == "review" else None,
            brief=brief,
            queue=queue,
            opened_at=state.input.at,
            unread=True,
        )
        earlier = state.request.completed
        if call and call.attachments is None:
            call = call.but(attachments=state.request_attachments)
        case = Case(pending=pending, opened_by=state.input.nonce, call=call, earlier=earlier)
        self._assign(cases=[*state.cases, case])

    def close(self, case: Case) -> None:
        """Take a case out of the inbox."""
        self._assign(cases=[other for other in self.state.cases if other != case])

    def close_handoffs(self) -> None:
        """Take the conversation itself out of the inbox."""
        self._assign(cases=[case for case in self.state.cases if case.pending.kind != "handoff"])

    def keep_with_staff(self) -> None:
        """Have staff hold the conversation until they hand it back. An open handoff is kept."""
        handoffs = (case for case in self.state.cases if case.pending.kind == "handoff")
        case = self.state.handoff or next(handoffs, None)
        if case is None or (brief := case.pending.brief) is None:
            self.open("handoff", [TAKEN_OVER], is_about_message=True)
        elif TAKEN_OVER not in brief.reasons:
            brief = brief.but(reasons=[*brief.reasons, TAKEN_OVER])
            self._replace(case, case.but(pending=case.pending.but(brief=brief)))

    def close_expired(self) -> None:
        """Close the reviews that nobody answered in time, and tell the customer."""
        for case in [c for c in self.state.cases if c.pending.expired(self.state.input.at)]:
            self.close(case)
            self._reply.say("review_expired", action=case.pending.summary)

    def note_approval(self, case: Case, call: Call, brief: Brief) -> None:
        """Keep a review open for a further approval."""
        self._replace(case, case.but(call=call, pending=case.pending.but(brief=brief)))

    def await_completion(self, call: Call, accepted: Outcome) -> Outcome:
        """Keep a write until the backend ends it. Returns its outcome, worded for the customer."""
        state, wording = self.state, self._reply.wording
        reference, action = accepted.reference or "", wording.action(call.tool, call.args)
        write = UnderWay(call=call, reference=reference, earlier=state.request.completed)
        self._assign(under_way=[*state.under_way, write])
        return accepted.but(message=accepted.message or wording("under_way", action=action))

    def end_wait(self, write: UnderWay) -> None:
        """Stop waiting for the backend."""
        self._assign(under_way=[other for other in self.state.under_way if other != write])

    def mention(self, case: Case) -> None:
        """Make a case the one that this turn's reply is about."""
        self._replace(case, case.but(opened_by=self.state.input.nonce))

    def renew(self, case: Case) -> None:
        """Give a case a new id, because an answer to the old one has been used up."""
        self._replace(case, case.but(pending=case.pending.but(id=self._new_id("again"))))

    def _replace(self, old: Case, new: Case) -> None:
        self._assign(cases=[new if case == old else case for case in self.state.cases])

    def _brief(
        self, reasons: Sequence[str], call: Call | None, outcome: Outcome | None, quotes: bool
    ) -> Brief:
        state = self.state
        failed = [
            _failure(seen.tool, seen.args, seen.outcome)
            for seen in state.request.observations
            if seen.outcome.status in ("refused", "invalid", "failed", "unknown")
        ]
        if call and outcome:
            failed.append(_failure(call.tool, call.args, outcome))
        # The last message is news to staff only if it never became the request.
        is_news = {"customer_asked", "event_kept_failing", ANSWER_TO_STAFF} & {*reasons}
        said = state.input.text if is_news or quotes else ""
        return Brief(
            user_id=state.user_id,
            language=state.language,
            reasons=list(reasons),
            asked=clip(
                "\n".join(dict.fromkeys(filter(None, [state.request.text, said]))), _ASKED_CHARS
            ),
            done=state.memory.done,
            failed=failed[-5:],
            attachments=state.host.attachments,
            repeat=call.consent.duplicate_warning if call else "",
            idempotency_key=call.key if call and call.confirmed else None,
        )


def _failure(tool: str, args: Args, outcome: Outcome) -> str:
    cause = outcome.detail or outcome.message
    return clip(f"{tool} {clip(canonical(args), 200)}: {outcome.code}. {cause}".strip(), 600)
