"""A session's state during one step, with the owner of each of its fields."""

from surefoot.checkpoints.journal import Verdict
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.shown import Shown
from surefoot.dialogue.agenda import Agenda
from surefoot.dialogue.cases import Cases
from surefoot.dialogue.memory import SessionMemory
from surefoot.dialogue.phases import status_of
from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.dialogue.reply import Reply
from surefoot.dialogue.wording import Wording
from surefoot.execution.services import Services
from surefoot.jsonable import digest
from surefoot.state import AgentState, Event, Observation, Owner, Question, Reviewers
from surefoot.state.session import Disabled
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter


class Conversation(Owner):
    """Anyone may read `state`. It is changed only through this class and its four parts:
    `agenda`, `reply`, `cases` and `memory`.

    Nothing here does I/O, so a test can build one from a literal state.
    """

    OWNS = {"event", "status", "step_count", "user_id", "host"}

    def __init__(self, state: AgentState, services: Services, recorder: Recorder) -> None:
        super().__init__(state)
        self.services, self.recorder = services, recorder
        self.tools, self.limits = ToolsInView(state, services, recorder.reruns), services.limits
        self.reply = Reply(state, services)
        self.memory = SessionMemory(state, self.limits)
        self.agenda = Agenda(self.tools, self.reply, self.memory, self.limits)
        self.cases = Cases(self.reply, self.new_id, self.limits.review_ttl)
        self.asked = state.question
        """The question that stood when the step began."""
        self.last_lines = state.reply.lines
        """The reply as it stood when the step began. In `perceive`, it is the last turn's."""
        self._before = state.reply.receipts, state.cases, state.under_way

    @property
    def wording(self) -> Wording:
        """The agent's words in the session's language."""
        return self.reply.wording

    @property
    def contract_in_hand(self) -> Contract | None:
        """The tool whose arguments the customer may still give or correct."""
        return self.tools.get(self.state.tool_in_hand or "")

    @property
    def parameter_asked(self) -> Parameter | None:
        """The slot that the standing question asks for, if it asks for one."""
        contract, asked = self.contract_in_hand, self.asked
        return contract.parameters.get(asked.slot or "") if contract and asked else None

    def new_id(self, purpose: str) -> str:
        """An id that sorts by time, can't be guessed, and is the same in a replay."""
        event = self.state.input
        unique = digest([event.nonce, self.recorder.step_number, purpose])[:16]
        return f"{round(event.at.timestamp() * 1e6):014x}{unique}"

    def receive(self, event: Event) -> None:
        """Take the event that resumes a pause."""
        self._assign(event=event)

    def note_switches(self, disabled: Disabled) -> None:
        """Take in which tools are switched off."""
        if disabled != self.state.host.disabled:
            self._assign(host=self.state.host.but(disabled=disabled))

    def begin_turn(self) -> None:
        """Clear what belonged to the last turn, and what has expired since."""
        state, event = self.state, self.state.input
        sent = [file for part in event.messages for file in part.attachments]
        files = dict.fromkeys([*state.host.attachments, *sent])
        host = state.host.but(
            time_zone=event.time_zone or state.host.time_zone,
            locale=event.locale or state.host.locale,
            language=event.language or state.host.language,
            context=state.host.context if event.context is None else event.context,
            attachments=[*files][-self.limits.max_attachments :],
            unused=[*dict.fromkeys([*state.host.unused, *sent])][-self.limits.max_attachments :],
        )
        user_id = event.user_id or state.user_id
        self._assign(status="running", step_count=0, user_id=user_id, host=host)
        self.reply.begin()
        self.memory.note_turn()
        if state.request.attachments and not state.is_busy:
            self.agenda.keep_attachments([])
        if not state.plan:
            self.agenda.forget_observations(keep_failures=True)
        if event.gave_up:
            return
        self.cases.close_expired()
        if event.kind == "message" and state.intent and not state.calls:
            self.agenda.set_intent(state.intent, state.slots)  # A deploy may have changed its tool.

    def show(self, seen: Observation) -> None:
        """Add how a call ended to the conversation that a model is shown."""
        if self.services.models.has("strong_model") or self.services.reviewer:
            self.recorder.show(Shown(observation=seen))

    def count_step(self) -> None:
        """Count a step against `Limits.max_steps`."""
        self._assign(step_count=min(self.state.step_count + 1, self.limits.max_steps))

    def end_step(self, going_to: Verdict) -> None:
        """Derive the status, and count what the step spent on models."""
        self._assign(status=status_of(self.state, going_to))
        self.memory.spend(self.recorder.notes.tokens, self.recorder.notes.cost)
        if self.state.host.unused and self._has_acted():
            self.agenda.keep_attachments(self.state.request_attachments)
            self._assign(host=self.state.host.but(unused=[]))

    def _has_acted(self) -> bool:
        """Whether this step made a write for the customer, or gave their request to staff."""
        state, (receipts, cases, under_way) = self.state, self._before
        known = {case.pending.id for case in cases}
        opened = [c for c in state.cases if c.pending.id not in known and (c.call or c.silences)]
        made = [self.services.tools.get(r.tool) for r in state.reply.receipts if r not in receipts]
        # Sending a code, which the customer neither asks for nor confirms, does not count.
        is_theirs = any(tool and (tool.is_offered or tool.asks_for_consent) for tool in made)
        is_accepted = any(write not in under_way for write in state.under_way)
        return state.input.is_from_customer and bool(opened or is_theirs or is_accepted)

    def hand_over(
        self, reason: str, reviewers: Reviewers | None = None, *, is_about_message: bool = False
    ) -> None:
        """Stop all work and give the session to a person. The brief may quote the last message.

        Only an offer from staff stays, and its button works throughout.
        """
        offer = None if self.state.input.gave_up else self.state.offer
        if self.state.handoff is None:
            self.cases.close_handoffs()
            who = {reason: reviewers or Reviewers()}
            self.cases.open("handoff", [reason], reviewers=who, is_about_message=is_about_message)
            self.reply.say("handoff")
        self.agenda.drop_all()
        self.memory.progress()
        if offer and offer.asked:
            self.agenda.add_call(offer)
            self.agenda.ask(Question(kind="confirm", text=offer.asked.summary), offer.asked)
            self.agenda.yield_to_staff(is_question=False)
            if self.state.reply.lines:  # Staff who take over unasked do so in silence.
                self.reply.say("offer_stands", action=self.wording.action(offer.tool, offer.args))
