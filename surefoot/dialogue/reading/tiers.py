"""Who reads a request: the agent's reader if it is sure, then a light model, else the planner."""

from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.scene import Scene
from surefoot.execution.run import Run
from surefoot.state import UNSURE, AgentState, Reading


async def interpret(state: AgentState, run: Run, text: str, *, is_foreign: bool = False) -> Reading:
    """The first clear reading of a text, or else the best guess."""
    if not text.strip():
        return UNSURE
    model = ModelReader(state, run)
    if is_foreign:
        reading = await model.ask_custom(text) if run.services.understanding else UNSURE
    else:
        reading = await run.services.reader(state, run).read(text)
    if (reading.is_clear and reading.by != "local") or model.answers_model:
        return reading
    is_unread = reading.is_unsure or not reading.is_clear
    if is_unread and model.models.has("light_model") and not model.is_planners_write:
        second = await model.ask("light_model", text, reading.likely_intent)
        if second.is_clear:
            return second
    if reading.is_unsure and model.models.has("strong_model"):
        return UNSURE.but(ranked=reading.ranked, by="local")
    return reading


class SmallTalkReader(Scene):
    """The reader of an agent with no `examples`. It leaves every new request to a model."""

    async def read(self, text: str) -> Reading:
        follows_up = self.state.memory.last_intent and not self.models.has("strong_model")
        if follows_up or (self.in_hand and not self.is_planners_write):
            return await self.answers.read(text)
        act = self.act_in(text)
        return Reading(act=act) if act else UNSURE
