"""Who reads a request: the agent's reader, then a light model, and else the planner."""

from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.scene import Scene
from surefoot.execution.run import Run
from surefoot.state import UNSURE, AgentState, Reading


async def interpret(state: AgentState, run: Run, text: str) -> Reading:
    """The first clear reading of a text, or else the best guess."""
    if not text.strip():
        return UNSURE
    reading, model = await run.services.reader(state, run).read(text), ModelReader(state, run)
    if (reading.is_clear and reading.by != "local") or model.answers_model:
        return reading
    is_unsure = reading.is_unsure or _faults_models_values(state, run, reading)
    if (is_unsure or not reading.is_clear) and model.models.has("light_model"):
        second = await model.ask("light_model", text, reading.likely_intent)
        if second.is_clear:
            return second
    if is_unsure and model.models.has("strong_model"):
        return UNSURE.but(ranked=reading.ranked, by="local")
    return reading


def _faults_models_values(state: AgentState, run: Run, reading: Reading) -> bool:
    """A model chose its values from its look-ups, so it knows best what is wrong with them."""
    known = state.request.values
    ids = run.services.ids_among(state.tool_in_hand, reading.slots)
    is_other_id = reading.intent == state.tool_in_hand and known | ids != known
    return any(c.is_from_model for c in state.calls[:1]) and bool(reading.problems or is_other_id)


class SmallTalkReader(Scene):
    """The reader of an agent with no `examples`. It leaves every new request to a model."""

    async def read(self, text: str) -> Reading:
        if self.in_hand or self.state.memory.last_intent:
            return await self.answers.read(text)
        act = self.act_in(text)
        return Reading(act=act) if act else UNSURE
