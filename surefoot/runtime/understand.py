"""Reading a message outside any session."""

from collections.abc import Awaitable, Callable

from surefoot.checkpoints.journal import Exchange
from surefoot.checkpoints.recorder import Recorder
from surefoot.nodes.hearing.interpreting import ask_model, interpret
from surefoot.nodes.planning.consulting import can_consult
from surefoot.nodes.run import Model, Past, Run
from surefoot.nodes.services import Services
from surefoot.state import AgentState, Event, Receipt
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import detect_language


class _NoSession(Run):
    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        return await act()

    async def past(self) -> Past:
        return Past([], [])

    def granted(self, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]:
        return []


async def understand(services: Services, text: str) -> Reading:
    run = _NoSession(services, Recorder(0, 0, 0))
    language = detect_language(text, services.languages).code
    state = AgentState(language=language, event=Event.new("message", text=text))
    heard = await interpret(state, run, text, None)
    if not heard.is_clear and text.strip() and can_consult(state, run, "strong_model"):
        second = await ask_model(state, run, "strong_model", text, heard.hunch)
        heard = second if second.is_clear else heard
    reading = heard.reading
    typed = [
        r.but(slots=run.tools[r.intent].revive(r.slots)) if r.intent else r
        for r in (reading, *reading.also)
    ]
    return typed[0].but(also=typed[1:])
