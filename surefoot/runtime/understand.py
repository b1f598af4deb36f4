"""Reading a message outside any session."""

from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.tiers import interpret
from surefoot.execution.protocols import NoLedger
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.state import AgentState, Event, Reading
from surefoot.text.mail import own_words
from surefoot.text.writing import detect_language, is_outside_packs


async def understand(services: Services, text: str) -> Reading:
    """How a first message would be read, with its values as their own types."""
    run = Run.outside_turn(services, NoLedger())
    text = own_words(text, services.languages)
    language = detect_language(text, services.languages, is_first=True).code
    state = AgentState(language=language, event=Event.new("message", text=text))
    is_foreign = services.translator and is_outside_packs(text, services.languages, fewest=2)
    reading = await interpret(state, run, text, is_foreign=bool(is_foreign))
    if not reading.is_clear and text.strip() and services.models.has("strong_model"):
        second = await ModelReader(state, run).ask("strong_model", text, reading.likely_intent)
        reading = second if second.is_clear else reading
    first, *also = (
        r.but(slots=services.tools[r.intent].revive(r.slots)) if r.intent else r
        for r in (Reading(**part.model_dump(exclude={"also"})) for part in (reading, *reading.also))
    )
    return first.but(also=also)
