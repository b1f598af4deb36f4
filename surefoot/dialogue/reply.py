"""This turn's reply."""

from typing import Any

from surefoot.checkpoints.sessions import Controls
from surefoot.dialogue.wording import Wording
from surefoot.execution.services import Services
from surefoot.policies.disclosure import pending_for_customer, receipt_for_customer
from surefoot.policies.routing import case_in_view
from surefoot.state import AgentState, Draft, Event, Owner, Receipt, Turn
from surefoot.text.punctuation import without_questions
from surefoot.tools.registry import Registry

_LANGUAGES_KEPT = 3


class Reply(Owner):
    OWNS = {"language", "translations", "reply"}

    def __init__(self, state: AgentState, services: Services) -> None:
        super().__init__(state)
        self._services = services

    @property
    def wording(self) -> Wording:
        """The agent's words in the reply's language."""
        return self.wording_in(self.state.language)

    def wording_in(self, language: str) -> Wording:
        """The same in a language that the session may have had before."""
        locale = self.state.host.locale or self._services.locale
        return Wording(self._services, self._services.translations(self.state, language), locale)

    def speak(self, language: str) -> None:
        """Word what follows in this language."""
        self._assign(language=language)

    def learn(self, translations: dict[str, str]) -> None:
        """Keep translations into the session's language. One that it has is never replaced."""
        kept, language = self.state.translations, self.state.language
        others = [(code, texts) for code, texts in kept.items() if code != language]
        known = translations | kept.get(language, {})
        if known != kept.get(language):
            self._assign(translations=dict([*others, (language, known)][-_LANGUAGES_KEPT:]))

    def begin(self) -> None:
        """Start an empty reply."""
        self._assign(reply=Draft())

    def add(self, *lines: str) -> None:
        """Add lines that are already worded."""
        self._change(lines=[*self.state.reply.lines, *lines])

    def add_once(self, line: str) -> None:
        """Add a line unless it is empty or the reply already holds it."""
        if line and line not in self.state.reply.lines:
            self.add(line)

    def add_stand_in(self, line: str) -> None:
        """Report a write in a line that a model's own words may replace."""
        self.add(line)
        self._change(stand_ins=[*self.state.reply.stand_ins, line])

    def add_words(self, text: str, *, at: int | None = None) -> None:
        """Add a model's checked words. Unless they only ask, they replace the stand-ins."""
        lines, stand_ins = self.state.reply.lines, self.state.reply.stand_ins
        if text and text not in lines:
            lines = [*lines, text] if at is None else [*lines[:at], text, *lines[at:]]
            replaced = stand_ins if without_questions(text) else []
            self._change(lines=[line for line in lines if line not in replaced], stand_ins=[])

    def say(self, key: str, /, **values: Any) -> None:
        """Add the line that `wording.toml` has under a key."""
        self.add(self.wording(key, **values))

    def attach(self, receipt: Receipt) -> None:
        """Hand the host a write's receipt with this reply."""
        self._change(receipts=[*self.state.reply.receipts, receipt])

    def fail(self) -> None:
        """End the turn with the status `error`."""
        self._change(failed=True)

    def _change(self, **changes: Any) -> None:
        self._assign(reply=self.state.reply.but(**changes))


def turn_of(state: AgentState, tools: Registry) -> Turn:
    """The answer to the event that has just been handled."""
    question = state.question
    # An event from staff that brings no news does not repeat the question.
    is_talk = state.input.is_from_customer or state.input.kind == "reply"
    speaks = (state.reply.lines or is_talk) and not state.waiting.staff_wrote
    lines = [*state.reply.lines, question.text if question and speaks else ""]
    case = case_in_view(state) if state.status == "escalated" else None
    pending = case.pending if case else state.pending_confirm
    return Turn(
        session_id=state.session_id,
        status=state.status,
        text="\n".join(filter(None, lines)),
        pending=pending and pending_for_customer(tools, pending),
        choices=question.offers if question and not case else {},
        receipts=[receipt_for_customer(tools, receipt) for receipt in state.reply.receipts],
    )


def pressed(before: AgentState, event: Event, services: Services) -> str:
    """The label that a button had. One `decline` may be a no, a withdrawal or a way back."""
    ways_out = {"review": "page_withdraw", "handoff": "page_back"}
    kinds = (case.pending.kind for case in before.cases if case.pending.id == event.pending_id)
    way_out = ways_out.get(next(kinds, "")) if event.kind == "decline" else None
    return services.say(before, way_out or f"button_{event.kind}")


def controls_of(turn: Turn, wording: Wording) -> Controls:
    """A turn's buttons, and its text without the numbered list or the hint to type a number."""
    if turn.pending and turn.pending.kind == "confirm":
        return Controls(
            buttons={"confirm": wording("button_confirm"), "decline": wording("button_decline")}
        )
    lines = turn.text.split("\n")
    before, _, after = wording("choice", number=1, choice="{}").partition("{}")
    firsts = [n for n, line in enumerate(lines) if line.startswith(before) and line.endswith(after)]
    if not (turn.choices and firsts):
        return Controls()
    # The list ends the question, and only the offer of a person may follow it.
    offers = wording("offer_person"), wording("mention_person")
    kept = [*lines[: firsts[-1]], *(line for line in lines[-1:] if line in offers)]
    return Controls(body="\n".join(line for line in kept if line != wording("hint_choice")))
