"""Claims that an action is done: each needs a receipt for that action, record and amount."""

from collections.abc import Iterator

from surefoot.grounding.action_claims import ANY, PAYMENT, PAYOUT, Deed, find_deeds
from surefoot.grounding.arithmetic import totals
from surefoot.grounding.contents import name_roles
from surefoot.grounding.effects import Effect, effects_of, purpose
from surefoot.grounding.evidence import Claim, Verdict
from surefoot.grounding.known import Known
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.statuses import ids_in_state
from surefoot.grounding.tokens import shape
from surefoot.jsonable import clip


def check_actions(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    effects = None
    for deed in find_deeds(sentences, known):
        if effects is None:
            effects = [effect for source in known.sources for effect in effects_of(source, known)]
        verdict, ref, why = _judge(deed, effects, known)
        text = clip(deed.sentence.text, 300)
        yield Claim(kind="action", text=text, verdict=verdict, evidence=ref, why=why)


def _judge(deed: Deed, effects: list[Effect], known: Known) -> tuple[Verdict, str | None, str]:
    name = deed.action
    fitting = [effect for effect in effects if _fits(effect, deed, known)]
    if not fitting:
        about = f" ({deed.thing})" if deed.thing and deed.thing != "money" else ""
        return "unsupported", None, f"no receipt for the action {name!r}{about}"
    if code := _elsewhere(deed, fitting, known):
        return "contradicted", fitting[0].ref, f"the {name} on record is not for {code.upper()}"
    if deed.figures and all(effect.ids.isdisjoint(deed.figures) for effect in fitting):
        return "contradicted", fitting[0].ref, f"the {name} on record is to another value"
    # The best match alone vouches for an amount: a refund on one order proves none on another.
    own = [{code for code in deed.ids if code in effect.ids} for effect in fitting]
    fitting = [e for e, ids in zip(fitting, own, strict=True) if not any(ids < o for o in own)]
    for cents in deed.amounts:
        if not _covers(fitting, cents) and cents != _net(fitting, effects, known):
            why = f"the {name} on record is not of {cents / 100:.2f}"
            return "contradicted", fitting[0].ref, why
    best = next((e for e in fitting if not e.amounts.isdisjoint(deed.amounts)), fitting[0])
    return "supported", best.ref, f"{best.ref} shows this {name}"


def _fits(effect: Effect, deed: Deed, known: Known) -> bool:
    lexicon = known.lexicon
    if (deed.needs_receipt and not effect.receipt) or (effect.expected and not deed.promised):
        return False
    if deed.action == ANY:
        return effect.receipt
    if deed.action in (PAYMENT, PAYOUT):
        wrong_way = deed.action == PAYOUT and effect.action in lexicon.collecting
        return effect.action in lexicon.paying and not wrong_way
    if effect.action != deed.action:
        # To swap an item is both to change it and to exchange it.
        pair = effect.action, deed.action
        if pair == ("change", "exchange"):
            return "item" in effect.things
        return pair == ("exchange", "change") and deed.thing in ("", "item")
    if deed.thing and deed.thing not in effect.things and deed.action not in lexicon.paying:
        # A changed address does not show a changed password.
        others = (purpose(*tool, lexicon) for tool in known.evidence.writes.items())
        rival = any(deed.action in other.actions and deed.thing in other.things for other in others)
        specific = deed.action == "change" and effect.things and deed.thing not in ("item", "money")
        return not (rival or specific)
    return True


def _elsewhere(deed: Deed, fitting: list[Effect], known: Known) -> str | None:
    """An id that the claim is about, and that none of these facts is."""
    covered = set().union(*(effect.ids for effect in fitting))
    for code in deed.ids:
        if code not in covered and _is_subject(code, known):
            return code
    for spellings in ids_in_state(deed.of_all, known) if deed.of_all else ():
        if covered.isdisjoint(spellings):
            return max(spellings, key=len)
    refs = {effect.ref for effect in fitting}
    asked = [source.asked for source in known.sources if source.fact.ref in refs]
    # "I have cancelled it" is about what the reply has named, of the kinds that the tool takes.
    taken = [
        str(value).lower().lstrip("#")
        for record in asked
        for key, value in record.fields.items()
        if "label" in name_roles(key, known.lexicon)
    ]
    for kind in {shape(code) for code in taken if not code.isdecimal() or len(taken) == len(asked)}:
        spoken = [code for code in deed.context if shape(code) == kind]
        if spoken and covered.isdisjoint(spoken):
            return spoken[-1]
    return None


def _is_subject(code: str, known: Known) -> bool:
    """A card's last digits or a postcode is a detail, and is checked only as an id."""
    if "@" in code:
        return False
    is_short_number = code.isdecimal() and len(code) <= 4
    return not is_short_number or any(code in source.asked.ids_below for source in known.sources)


def _net(fitting: list[Effect], effects: list[Effect], known: Known) -> int:
    """What these writes moved, less what other writes moved the opposite way."""
    own = {effect.ref: effect for effect in fitting if effect.receipt and effect.amounts}
    collecting = known.lexicon.collecting
    inward = fitting[0].action in collecting
    opposite = {
        effect.ref: effect
        for effect in effects
        if effect.receipt and effect.amounts and not effect.expected
        if effect.action in known.lexicon.paying and (effect.action in collecting) != inward
    }
    moved = sum(max(effect.amounts) for ref, effect in own.items() if ref not in opposite)
    return moved - sum(max(effect.amounts) for effect in opposite.values())


def _covers(effects: list[Effect], cents: int) -> bool:
    if any(cents in effect.amounts for effect in effects):
        return True
    # Several receipts add up, but a read of the same refund is not a second one.
    each = {e.ref: max(e.amounts) for e in effects if e.amounts and e.receipt}
    return cents in totals(list(each.values()))
