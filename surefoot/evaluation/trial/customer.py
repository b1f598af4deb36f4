"""A customer who is played by a model. It sees only its brief and the screen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from surefoot.evaluation.models import TIMEOUT, Unscored, ask
from surefoot.evaluation.scenario.keys import Customer, Line
from surefoot.evaluation.scenario.manners import MANNERS
from surefoot.jsonable import clean
from surefoot.llm.answer import Usage
from surefoot.llm.finished import words_of

_LEAVE = re.compile(r"\[leaves?\]", re.IGNORECASE)
_PROMPT = """\
You are playing a customer in a company's support chat. Each message that you get is what the \
chat shows. Write only what the customer does next, as a real person would. Pursue your goal and \
nothing else, and agree to nothing that departs from it. Give details as they are asked for. \
Invent no fact: what isn't below, you don't know.
To press a button that is on the screen, write only its label in square brackets.
When all that you came for is done or finally refused, or you are left waiting for a person, \
write only [leave]. Never leave in the message in which you agree to something: \
wait to see it done."""


@dataclass(frozen=True)
class CustomerModel:
    """The model that plays a run's customers, and the seconds that it has for a message."""

    model: BaseChatModel
    timeout: float = TIMEOUT


class SimulatedCustomer:
    def __init__(self, brief: Customer, player: CustomerModel) -> None:
        parts = {
            "Your goal": brief.goal,
            "What you know": "\n".join(brief.knows),
            "Your manner": " ".join(MANNERS.get(manner, manner) for manner in brief.manner),
            "The language that you write in": brief.language,
        }
        told = [f"{title}: {text}" for title, text in parts.items() if text]
        self._prompt: list[BaseMessage] = [SystemMessage("\n\n".join([_PROMPT, *told]))]
        self._brief, self._player, self._is_leaving = brief, player, False
        self.usage: list[Usage] = []

    async def next_line(self, shown: str, buttons: Mapping[str, Line]) -> Line | None:
        """What they do on reading `shown`, or `None` if they leave. `buttons` are by label."""
        if self._is_leaving or len(self.usage) == self._brief.max_messages:
            return None
        offered = {f"[{label}]": line for label, line in buttons.items() if self._brief.buttons}
        screen = shown or ("(No reply.)" if self.usage else "(The chat is open.)")
        self._prompt.append(
            HumanMessage(screen + f"\n\nButtons: {' '.join(offered)}" * bool(offered))
        )
        answer = await ask(self._player.model, self._prompt, self._player.timeout)
        self.usage.append(Usage.of(answer))
        written = clean(words_of(answer, is_conversation=True))
        self._prompt.append(AIMessage(written))
        # Words beside the mark for leaving are still sent, since they may be a yes.
        text, self._is_leaving = _LEAVE.sub("", written).strip(), bool(_LEAVE.search(written))
        if not text and not (self._is_leaving and self.usage[1:]):
            raise Unscored("the model wrote no message")
        pressed = (line for label, line in offered.items() if label.casefold() == text.casefold())
        return next(pressed, Line(customer=text)) if text else None
