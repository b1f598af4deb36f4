"""Putting things into words with templates, which can only say what they are given."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from surefoot.execution.services import Services
from surefoot.jsonable import Json, clip
from surefoot.policies.disclosure import visible
from surefoot.state import Args, Call, Labels
from surefoot.text import locales
from surefoot.text.templates import Labelled, Text, field_paths, fill, pick, show
from surefoot.text.translations import Translations
from surefoot.tools.contract import Contract

_DEFAULT_RESULT_CHARS = 2000


@dataclass(frozen=True)
class Wording:
    """The agent's words in one language. Call it with a key of `wording.toml`."""

    services: Services
    translate: Translations
    locale: str | None = None
    is_for_staff: bool = False

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.services.phrasebook.say(self.translate, key, **values)

    @property
    def language(self) -> str:
        return self.translate.language

    def confirmation(self, call: Call, quote: Json, *, is_item: bool = False) -> str:
        """The question that asks for consent, or one item of a question about several writes.

        It always shows the quote, if there is one.
        """
        contract = self.services.tools[call.tool]
        values = {**self._values(call), "quote": contract.quote_type.revive(quote)}
        own = self._filled(contract.confirm, values)
        is_models = call.consent.names is not None
        text = own or (self._listed(call, is_item) if is_models else self._about("confirm", call))
        template = pick(contract.confirm or "", self.language) if own else ""
        named = {path[0] for path in field_paths(template)}
        if own and is_models:
            # The customer may never have heard of an option that the model has set.
            extra = {k: v for k, v in contract.options_set(call.args).items() if k not in named}
            text = "\n".join(filter(None, [text, self.values(contract, extra, call.labels)]))
        if quote is not None and "quote" not in named:
            text = f"{text}\n{self('terms', quote=quote)}"
        return (
            f"{call.consent.duplicate_warning}\n{text}" if call.consent.duplicate_warning else text
        )

    def repeat(self, seconds_ago: float) -> str:
        """The notice that the same write has gone through before."""
        return self("repeat", when=locales.ago(seconds_ago, self._locale))

    def success(self, call: Call, result: Json) -> str:
        """What the customer is told of a call that went well."""
        contract = self.services.tools.get(call.tool)
        if own := self.own_reply(call, result):
            return own
        if contract and contract.internal and contract.read_only:
            return ""
        if contract and contract.read_only:
            result = _named_in(pick(contract.reply or "", self.language), result, contract)
            shown = clip(show(result), _DEFAULT_RESULT_CHARS)
            return self("found", result=shown) if result != {} else self("found_nothing")
        return self._about("done", call)

    def own_reply(self, call: Call, result: Json) -> str:
        """The same by the tool's `reply` template, or nothing if it has none that fits."""
        if (contract := self.services.tools.get(call.tool)) is None:
            return ""
        if contract.read_only and result in ([], {}):
            return self("found_nothing")
        quote = contract.quote_type.revive(call.asked and call.asked.quote)
        values = {**self._values(call), "quote": quote}
        if result is not None:
            values["result"] = contract.result.revive(result)
        return self._filled(contract.reply, values) or ""

    def action(self, tool: str, args: Args, labels: Labels | None = None) -> str:
        """A call in a few words, such as "refund (order id: PO1001, amount: 40)"."""
        title, details = self.title(tool), self.details(tool, args, labels)
        return self("action", action=title, details=details) if details else title

    def title(self, tool: str) -> str:
        """A tool under the name that the customer knows."""
        contract = self.services.tools.get(tool)
        return self.translate((contract and contract.label) or tool.replace("_", " "))

    def details(self, tool: str, args: Args, labels: Labels | None = None) -> str:
        """Arguments under the names that the customer knows, such as "order id: PO1001"."""
        contract = self.services.tools.get(tool)
        args = args if self.is_for_staff else visible(self.services.tools, tool, args)
        if contract is None or len({self.slot_name(contract, k) for k in args}) < len(args):
            return show(args)
        return self.values(contract, args, labels)

    def values(self, contract: Contract, args: Args, labels: Labels | None = None) -> str:
        """The same for a contract, which may be a running procedure's."""
        shown = args | self._spelt(contract, args, labels or {})
        named = [(self.slot_name(contract, k), v) for k, v in shown.items() if show(v)]
        return self("detail_separator").join(self("detail", name=k, value=v) for k, v in named)

    def itemised(self, call: Call) -> list[tuple[str, str]]:
        """The arguments that the customer may see, each as its confirmation wrote it."""
        if (contract := self.services.tools.get(call.tool)) is None:
            return []
        args = visible(self.services.tools, call.tool, call.args)
        # A choice's label may describe the record as it was before the write.
        is_bare = bool(contract.confirm)
        labels = {k: v for k, v in call.labels.items() if k in contract.describers or not is_bare}
        shown = args | self._spelt(contract, args, labels)
        return [(self.slot_name(contract, k), show(v)) for k, v in shown.items() if show(v)]

    def value(self, contract: Contract, slot: str, value: str) -> str:
        """One value as a confirmation writes it."""
        return self._spelt(contract, {slot: value}, {}).get(slot, value)

    def to_confirm(self, contract: Contract, args: Args) -> list[Json]:
        """The values that a call's confirmation shows. A call that needs none shows nothing."""
        if not contract.asks_for_consent:
            return []
        fields = {path[0] for path in field_paths(pick(contract.confirm or "", self.language))}
        return [value for name, value in args.items() if name in fields or not contract.confirm]

    def slot_name(self, contract: Contract, slot: str) -> str:
        """A slot under the name that the customer knows."""
        parameter = contract.parameters.get(slot)
        return self.translate(parameter.label if parameter else slot.replace("_", " "))

    def slot_question(self, contract: Contract, slot: str) -> str:
        """The question that asks for a slot."""
        if own := contract.parameters[slot].slot.ask:
            return self.translate(own)
        return self("ask_slot", slot=self.slot_name(contract, slot))

    @property
    def _locale(self) -> str:
        return locales.locale_for(self.language, self.locale)

    def _about(self, key: str, call: Call) -> str:
        title, details = self.title(call.tool), self.details(call.tool, call.args, call.labels)
        return self(key if details else f"{key}_bare", action=title, details=details)

    def _listed(self, call: Call, is_item: bool) -> str:
        """The tool, and a line for each argument. An id is followed by its name."""
        contract, names = self.services.tools[call.tool], call.consent.names or {}

        def named(value: Json) -> Json:
            if isinstance(value, dict):
                return {name: named(item) for name, item in value.items()}
            if isinstance(value, list):
                return [named(item) for item in value]
            name = names.get(str(value))
            return self("action", action=value, details=name) if name else value

        shown = named(call.args) | self._spelt(contract, call.args, call.labels)
        title = self.title(call.tool)
        lines = [
            "- " + self("detail", name=self.slot_name(contract, name), value=value)
            for name, value in shown.items()
            if show(value)
        ]
        return "\n".join([title if is_item else self("confirm_bare", action=title), *lines])

    def _values(self, call: Call) -> dict[str, Any]:
        """The arguments for a tool's own template, where a choice stands as its value."""
        contract = self.services.tools[call.tool]
        values = contract.revive(call.args)
        described = {k: v for k, v in call.labels.items() if k in contract.describers}
        spelt = self._spelt(contract, call.args, described)
        return values | {name: Labelled(values[name], label) for name, label in spelt.items()}

    def _spelt(self, contract: Contract, args: Args, labels: Labels) -> dict[str, str]:
        """The arguments that are shown as something other than their bare value."""
        spelt = {}
        for name, value in contract.revive(contract.usable(args)).items():
            items = value if isinstance(value, list) else [value]
            currency = contract.parameters[name].slot.currency
            if name in labels:
                spelt[name] = show(labels[name])
            elif currency and value is not None:
                spelt[name] = show([locales.money(sum, currency, self._locale) for sum in items])
            elif (self.locale or self.translate.known) and isinstance(value, date):
                spelt[name] = locales.day(value, self._locale)
        return spelt

    def _filled(self, template: Text | None, values: dict[str, Any]) -> str | None:
        if template is None:
            return None
        # The values may not fit, as when a write was verified after a crash and has no result.
        try:
            own, is_translated = self.translate.template(template), bool(self.translate.known)
            return fill(own, values, self._locale, is_translated=is_translated)
        except (LookupError, ArithmeticError, AttributeError, TypeError, ValueError) as error:
            self.services.telemetry.warn("filling a tool's template", error)
            return None


def _named_in(template: str, result: Json, contract: Contract) -> Json:
    """A result for the default wording. A template that failed still says which fields to show."""
    paths = [path[1:] for path in field_paths(template) if path[0] == "result"]
    shown = contract.result.trim(result)
    return _parts_at(paths, shown) if template else shown


def _parts_at(paths: list[list[str]], value: Json) -> Json:
    if [] in paths or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        inner = [path[1:] if path[0].isdigit() else path for path in paths]
        return [_parts_at(inner, item) for item in value]
    within = {key: [path[1:] for path in paths if path[0] == key] for key in value}
    return {key: _parts_at(inner, value[key]) for key, inner in within.items() if inner}
