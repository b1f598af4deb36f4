"""Claims that an action is done: each needs a receipt for that action, record and amount."""

from collections.abc import Iterator

from surefoot.jsonable import clip
from surefoot.policies.claims.amounts import totals
from surefoot.policies.claims.deeds import ANY, PAYMENT, Deed, find_deeds
from surefoot.policies.claims.effects import Effect, effects_of, purpose
from surefoot.policies.claims.evidence import Claim, Verdict
from surefoot.policies.claims.known import Known
from surefoot.policies.claims.sentences import Sentence


def check_actions(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    effects = None
    for deed in find_deeds(sentences, known):
        if effects is None:
            effects = [effect for source in known.sources for effect in effects_of(source, known)]
        verdict, ref, why = _judge(deed, effects, known)
        text = clip(deed.sentence.text, 300)
        yield Claim(kind="action", text=text, verdict=verdict, evidence=ref, why=why)


def _judge(deed: Deed, effects: list[Effect], known: Known) -> tuple[Verdict, str | None, str]:
    name = {ANY: "action", PAYMENT: "payment"}.get(deed.action, deed.action)
    fitting = [effect for effect in effects if _fits(effect, deed, known)]
    if not fitting:
        about = f" ({deed.thing})" if deed.thing and deed.thing != "money" else ""
        return "unsupported", None, f"no receipt shows this {name}{about}: it has not been done"
    for code in deed.ids:
        if not any(code in effect.ids for effect in fitting) and _is_subject(code, known):
            return "contradicted", fitting[0].ref, f"the {name} on record is not for {code.upper()}"
    # The best match alone vouches for an amount: a refund on one order proves none on another.
    own = [{code for code in deed.ids if code in effect.ids} for effect in fitting]
    fitting = [e for e, ids in zip(fitting, own, strict=True) if not any(ids < o for o in own)]
    for cents in deed.amounts:
        if not _covers(fitting, cents):
            return (
                "contradicted",
                fitting[0].ref,
                f"the {name} on record is not of {cents / 100:.2f}",
            )
    best = next((e for e in fitting if not e.amounts.isdisjoint(deed.amounts)), fitting[0])
    return "supported", best.ref, f"{best.ref} shows this {name}"


def _fits(effect: Effect, deed: Deed, known: Known) -> bool:
    if (deed.needs_receipt and not effect.receipt) or (effect.expected and not deed.promised):
        return False
    if deed.action == ANY:
        return effect.receipt
    if deed.action == PAYMENT:
        return effect.action in known.lexicon.paying
    if effect.action != deed.action:
        return (
            deed.action == "change" and effect.action == "exchange" and deed.thing in ("", "item")
        )
    if deed.thing and deed.thing not in effect.things and deed.action not in known.lexicon.paying:
        # A changed address does not show a changed password, if another tool does that.
        others = (purpose(*tool, known.lexicon) for tool in known.evidence.writes.items())
        rival = any(deed.action in own and deed.thing in things for own, _, things in others)
        return not rival and not (deed.action == "change" and effect.things)
    return True


def _is_subject(code: str, known: Known) -> bool:
    """A card's last digits or a postcode is a detail, and is checked only as an id."""
    if "@" in code:
        return False
    return (
        not code.isdecimal()
        or len(code) > 5
        or any(code in s.asked.ids_below for s in known.sources)
    )


def _covers(effects: list[Effect], cents: int) -> bool:
    if any(cents in effect.amounts for effect in effects):
        return True
    # Several receipts add up, but a read of the same refund is not a second one.
    each = {e.ref: max(e.amounts) for e in reversed(effects) if e.amounts and e.receipt}
    return cents in totals(list(each.values()))
