"""A model's words on their way to the customer: held to the reply rules, and written again once."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.languages import follow_reply
from surefoot.execution.run import Run
from surefoot.llm import prompts
from surefoot.llm.client import Answer
from surefoot.llm.finished import is_other_language
from surefoot.state import Outcome
from surefoot.text.punctuation import without_questions
from surefoot.text.writing import is_plainly_in


@dataclass(frozen=True)
class Vetting:
    """`ask_again` gives the model a note, and returns its next message."""

    conversation: Conversation
    run: Run
    ask_again: Callable[[str], Awaitable[Answer]]

    async def fault_in(self, text: str, *, confirming: bool = False) -> Outcome | None:
        """The first reply rule's objection. A rule that asks for a person gets one."""
        state, services = self.conversation.state, self.run.services
        if not text or services.strict_replies:
            return Outcome(status="failed")
        if self._is_other_language(text):
            await follow_reply(self.conversation, self.run, text)
        if self._is_other_language(text):
            why = f"It is not in the customer's language, {state.language}."
            return Outcome(status="refused", message=why)
        for rule in services.reply_rules:
            if fault := await rule.judge(state, self.run, text, confirming=confirming):
                if fault.status == "held":
                    self.conversation.reply.add_once(fault.message)
                    self.conversation.hand_over(fault.code, fault.reviewers, is_about_message=True)
                return fault
        return None

    def _is_other_language(self, text: str) -> bool:
        code, services = self.conversation.state.language, self.run.services
        packs = services.languages_from(code)
        if services.has_pack(code):
            return is_other_language(text, packs[0], packs)
        return any(is_plainly_in(text, pack, packs) for pack in packs)

    async def trimmed(self, fault: Outcome) -> str:
        """A reply without its false sentences, if the rest stands alone."""
        rest: str = fault.result or ""
        return "" if not rest or await self.fault_in(rest) else rest

    async def mended(self, text: str, fault: Outcome | None) -> str:
        """The words beside a call, or the model's second try if they have this fault.

        If that fails too, or they can't be checked, the customer is told that they are withheld.
        """
        if fault is None:
            return text
        if fault.status == "held" or self.run.services.strict_replies:
            return ""
        if fault.status == "refused":
            note = prompts.objection(fault.message or fault.code, is_beside_calls=True)
            text = without_questions((await self.ask_again(note)).text)
            if not await self.fault_in(text, confirming=True):
                return text
        self.conversation.reply.add_once(self.conversation.wording("words_withheld"))
        return ""
