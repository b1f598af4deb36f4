"""Putting things into words with templates, which can only say what they are given."""

from dataclasses import dataclass
from typing import Any

from babel import localedata
from babel.dates import format_timedelta

from surefoot.execution.services import Services
from surefoot.jsonable import Json, clip
from surefoot.state import Args, Call
from surefoot.text.templates import Text, field_paths, fill, pick, show
from surefoot.tools.contract import Contract

_DEFAULT_RESULT_CHARS = 2000


@dataclass(frozen=True)
class Wording:
    """The agent's words in one language. Call it with a key of `wording.toml`."""

    services: Services
    language: str

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.services.phrasebook.say(self.language, key, **values)

    def confirmation(self, contract: Contract, args: Args, quote: Json) -> str:
        """The question that asks for consent. It always shows the quote, if there is one."""
        values = {**contract.revive(args), "quote": contract.quote_type.revive(quote)}
        own = self._filled(contract.confirm, values)
        text = own or self._about("confirm", contract.name, args)
        template = pick(contract.confirm or "", self.language) if own else ""
        if quote is not None and not any(path[0] == "quote" for path in field_paths(template)):
            return f"{text}\n{self('terms', quote=quote)}"
        return text

    def repeat(self, call: Call, seconds_ago: float) -> str:
        """The notice that the same write has gone through before."""
        ago = format_timedelta(
            -max(60, round(seconds_ago)), add_direction=True, locale=self._locale
        )
        return self("repeat", when=ago, action=self.action(call.tool, call.args))

    def success(self, tool: str, args: Args, result: Json, quote: Json = None) -> str:
        """What the customer is told of a call that went well."""
        contract = self.services.tools.get(tool)
        if contract and contract.read_only and result in ([], {}):
            return self("found_nothing")
        if contract:
            values = {**contract.revive(args), "quote": contract.quote_type.revive(quote)}
            if result is not None:
                values["result"] = contract.result.revive(result)
            if own := self._filled(contract.reply, values):
                return own
        if contract and contract.read_only:
            shown = clip(show(contract.result.trim(result)), _DEFAULT_RESULT_CHARS)
            return self("found", result=shown)
        return self._about("done", tool, args)

    def action(self, tool: str, args: Args) -> str:
        """A call in a few words, such as "refund (order id: PO1001, amount: 40)"."""
        title, details = self.title(tool), self.details(tool, args)
        return self("action", action=title, details=details) if details else title

    def title(self, tool: str) -> str:
        """A tool under the name that the customer knows."""
        contract = self.services.tools.get(tool)
        return contract.title(self.language) if contract else tool.replace("_", " ")

    def details(self, tool: str, args: Args) -> str:
        """Arguments under the names that the customer knows, such as "order id: PO1001"."""
        contract = self.services.tools.get(tool)
        named = {self.slot_name(contract, k): v for k, v in args.items()} if contract else {}
        if len(named) != len(args):
            return show(args)
        given = [self("detail", name=k, value=v) for k, v in named.items() if v is not None]
        return self("detail_separator").join(given)

    def slot_name(self, contract: Contract, slot: str) -> str:
        """A slot under the name that the customer knows."""
        label = contract.parameters[slot].slot.label if slot in contract.parameters else None
        return pick(label, self.language) if label else slot.replace("_", " ")

    def slot_question(self, contract: Contract, slot: str) -> str:
        """The question that asks for a slot."""
        if own := contract.parameters[slot].slot.ask:
            return pick(own, self.language)
        return self("ask_slot", slot=self.slot_name(contract, slot))

    @property
    def _locale(self) -> str:
        return self.language if localedata.exists(self.language) else "en"

    def _about(self, key: str, tool: str, args: Args) -> str:
        details = self.details(tool, args)
        return self(key if details else f"{key}_bare", action=self.title(tool), details=details)

    def _filled(self, template: Text | None, values: dict[str, Any]) -> str | None:
        # The values may not fit, as when a write was verified after a crash and has no result.
        try:
            return None if template is None else fill(pick(template, self.language), values)
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            self.services.telemetry.warn("filling a tool's template", error)
            return None
