"""Who reads a request: the host's understanding, phrase rules, local reading, a light model."""

from dataclasses import replace

from surefoot.dialogue.reading.local import LocalReader
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.reader import UNSURE, Heard
from surefoot.execution.run import Run
from surefoot.state import AgentState
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import read_act
from surefoot.understanding.values import names_a_part_of_the_day


async def interpret(state: AgentState, run: Run, text: str) -> Heard:
    """The first clear reading of a text, or else the best guess."""
    if not text.strip():
        return Heard(UNSURE, "rule")
    local, model, asked = LocalReader(state, run), ModelReader(state, run), state.question
    heard = await model.ask_custom(text) if run.services.understanding else None
    if heard and heard.is_clear:
        return heard
    is_a_time = asked and asked.kind == "slot" and names_a_part_of_the_day(text, local.languages)
    is_for_model = asked and asked.kind == "model" and model.models.has("strong_model")
    act = None if is_a_time else read_act(text, local.languages)
    # After a model's "anything else?", "不用了" cancels nothing.
    if act and not (act == "cancel" and is_for_model):
        talk = Heard(Reading(act=act), "rule")
        return await local.weigh_act(text, talk) if heard is None and _is_idle(state) else talk
    if is_for_model:
        # Only the model that asked knows what the answer means. The ranking is kept as a hunch.
        return heard or Heard(UNSURE.but(ranked=await local.ranking(text)), "rule")
    if asked and asked.kind == "intent" and (picked := await local.pick_request(text, asked)):
        return picked
    if asked and asked.unplaced and (picked := await local.pick_slot(text, asked)):
        return picked
    heard = heard or await local.read(text)
    # A model chose these values from its look-ups, so it knows best what is wrong with them.
    is_models = bool(state.calls) and state.calls[0].origin == "model"
    ids = run.services.ids_among(state.tool_in_hand, heard.reading.slots)
    is_other_id = (
        heard.reading.intent == state.tool_in_hand
        and state.slots_in_hand | ids != state.slots_in_hand
    )
    if is_models and (heard.problems or is_other_id):
        heard = replace(heard, is_unsure=True)
    if local.gives_up(text, heard):
        return Heard(Reading(act="cancel"), "rule")
    if (heard.is_unsure or not heard.is_clear) and model.models.has("light_model"):
        second = await model.ask("light_model", text, heard.hunch)
        if second.is_clear:
            return second
    if heard.is_unsure and model.models.has("strong_model"):
        return Heard(UNSURE.but(ranked=heard.reading.ranked), "local")
    return heard


def _is_idle(state: AgentState) -> bool:
    """Nothing stands that a "cancel" or a "why?" could be about."""
    asked = state.question
    is_asking = asked is not None and (asked.kind != "open" or asked.offers_person)
    return not (is_asking or state.is_busy or state.queued or state.cases or state.setback)
