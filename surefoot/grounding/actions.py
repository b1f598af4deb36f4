"""Reports of action: each needs a receipt for that action, thing, record and sum, or a read."""

from collections.abc import Iterator

from surefoot.grounding.action_claims import Report, find_reports
from surefoot.grounding.contents import name_roles, name_terms, totals
from surefoot.grounding.effects import PAYMENT, PAYOUT, Effect
from surefoot.grounding.evidence import Claim, Verdict
from surefoot.grounding.known import Known
from surefoot.grounding.records import Source
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.statuses import ids_in_state
from surefoot.grounding.tokens import shape
from surefoot.jsonable import clip


def check_actions(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each action that the reply reports, held against the evidence."""
    spent: set[str | None] = set()
    for report in find_reports(sentences, known):
        verdict, ref, why = _judge(report, known, spent)
        spent.add(ref)
        text = clip(report.sentence.text, 300)
        yield Claim(kind="action", text=text, verdict=verdict, evidence=ref, why=why)


def _judge(report: Report, known: Known, spent: set[str | None]) -> tuple[Verdict, str | None, str]:
    name = repr(clip(report.wording, 60))
    fitting = [effect for effect in known.effects if _fits(effect, report, known)]
    if not report.verbs and not any(map(str.isascii, report.nouns)) and report.nouns:
        # Neither verb nor noun can be matched to a tool, so a second deed needs a second receipt.
        fitting = [e for e in fitting if e.source.fact.ref not in spent or _names(e, report, known)]
    reads = (source for source in known.sources if _describes(source, report, known))
    fitting += [Effect(read, report.verbs, False, read.ids, read.amounts) for read in reads]
    if not fitting and report.form == "record" and _is_told(report, known):
        return "supported", "customer", f"the customer told of {name}"
    if not fitting:
        return "unsupported", None, f"no receipt or record shows {name}"
    ref = fitting[0].source.fact.ref
    fitting = [e for e in fitting if not (report.is_finished and e.source.fact.under_way)]
    if not fitting:
        return "contradicted", ref, f"{name} is under way, and is not done yet"
    if code := _elsewhere(report, fitting, known):
        return "contradicted", ref, f"what shows {name} is not for {code.upper()}"
    if report.figures and all(effect.ids.isdisjoint(report.figures) for effect in fitting):
        return "contradicted", ref, f"what shows {name} has another value"
    # The best match alone vouches for an amount: a refund on one order proves none on another.
    subjects = {code for code in report.ids if _is_subject(code, known)}
    own = [subjects.intersection(effect.ids) for effect in fitting]
    fitting = [e for e, ids in zip(fitting, own, strict=True) if not any(ids < o for o in own)]
    # Several receipts add up, but a read of the same refund is not a second one.
    each = {e.source: max(e.amounts) for e in fitting if e.amounts and e.is_receipt}
    covered = totals(list(each.values())).union(*(effect.amounts for effect in fitting))
    if report.sentence.has("net"):  # What was charged, less what was refunded.
        moved = [
            max(e.amounts)
            for e in known.effects
            if e.is_receipt and PAYMENT in e.verbs and e.amounts
        ]
        covered |= {abs(cents - other) for cents in covered for other in moved}
    for cents in (cents for cents in report.amounts if cents not in covered):
        return "contradicted", ref, f"what shows {name} is not of {cents / 100:.2f}"
    best = next((e for e in fitting if not e.amounts.isdisjoint(report.amounts)), fitting[0])
    return "supported", best.source.fact.ref, f"{best.source.fact.ref} shows {name}"


def _fits(effect: Effect, report: Report, known: Known) -> bool:
    """Whether the effect is of the reported action, done to the reported kind of thing."""
    if effect.is_expected and report.form != "promise":
        return False
    source, write = effect.source, known.purpose_of(effect.source.fact.tool)
    if not effect.is_receipt:
        if effect.things and report.things and report.things.isdisjoint(effect.things):
            return False
        # A confirmed room does not show that breakfast is ordered.
        is_new_thing = not report.verbs.isdisjoint(known.lexicon.creating)
        if is_new_thing and not _speaks_of(source.labels | source.values, report.nouns):
            return False
        return report.form != "own" and not report.verbs.isdisjoint(effect.verbs)
    # A verb that no pack lists is the tool's if the tool's author used it.
    unlisted = report.verbs - known.lexicon.follows.keys()
    # Any such verb may also stand for a change to the very thing that the tool is named for.
    is_a_change = bool(unlisted) and "change" in write.verbs and bool(report.nouns & write.name)
    # "A $50 voucher was issued" is shown by `send_voucher`, whatever the tool's verb.
    is_its_sum = not report.verbs.isdisjoint((PAYMENT, PAYOUT)) and bool(report.nouns & write.name)
    is_the_tools = bool(unlisted & write.wording) or is_a_change or is_its_sum
    if report.verbs and report.verbs.isdisjoint(effect.verbs) and not is_the_tools:
        return False
    if report.pays:
        return True  # The ids and the sum tell one payment from another.
    # A changed address does not show a changed password, least of all if a tool does that.
    rivals = (other for other in known.writes.values() if report.verbs & other.verbs)
    if any(report.nouns & other.name > report.nouns & write.name for other in rivals):
        return False
    if source.fact.tool not in known.writes:
        return True  # A handoff has no words to compare with.
    about = write.wording | name_terms(f"{source.fact.args}", known.lexicon)
    return _speaks_of(about | source.values, report.nouns) or not effect.ids.isdisjoint(report.ids)


def _names(effect: Effect, report: Report, known: Known) -> bool:
    return not report.nouns.isdisjoint(known.purpose_of(effect.source.fact.tool).wording)


def _describes(source: Source, report: Report, known: Known) -> bool:
    """Whether a result bears the report out with no code for it, as a booking's record does."""
    lexicon, verbs = known.lexicon, report.verbs
    if report.form == "promise" or (source.fact.write and report.form != "record"):
        return False
    is_search = "search" in name_roles(source.fact.tool, lexicon)
    is_named = not verbs.isdisjoint(known.actions)
    if report.form == "own":  # "I have tracked it" tells of the read `track_parcel`.
        return not is_named and not verbs.isdisjoint(name_terms(source.fact.tool, lexicon))
    if not is_named and verbs & (source.labels | source.values):
        return True
    if report.form == "news" or not source.fact.result or (is_search and is_named):
        return False
    if verbs & lexicon.collecting & source.labels:
        return True  # "You were charged 40" tells of a record's payment.
    if "send" in verbs and any("shipped" in status.states for status in source.statuses):
        # A shipped record bears out "the order that was sent to Leeds".
        return _speaks_of(source.labels, report.nouns)
    # A record shows that it was made. It may also be described in words that name no action.
    if is_named and verbs.isdisjoint(lexicon.creating):
        return False
    return _speaks_of(source.labels | source.values, report.nouns)


def _is_told(report: Report, known: Known) -> bool:
    """Whether "your car was damaged" repeats the customer, and is nothing that a desk does."""
    said = known.lexicon.stems(" ".join(known.evidence.said))
    return not report.verbs.isdisjoint(said) and report.verbs.isdisjoint(known.actions)


def _speaks_of(words: set[str], nouns: set[str]) -> bool:
    """Whether any noun is among the words. One in a script that they lack can't be compared."""
    scripts = {word.isascii() for word in words}
    comparable = {noun for noun in nouns if noun.isascii() in scripts}
    return not comparable or not comparable.isdisjoint(words)


def _elsewhere(report: Report, fitting: list[Effect], known: Known) -> str | None:
    """An id that the report is about, and that none of these effects is."""
    covered = set().union(*(effect.ids for effect in fitting))
    for code in report.ids:
        if code not in covered and _is_subject(code, known):
            return code
    for spellings in ids_in_state(report.of_all, known) if report.of_all else ():
        if covered.isdisjoint(spellings):
            return max(spellings, key=len)
    asked = {effect.source.asked for effect in fitting}
    # "I have cancelled it" is about what the reply has named, of the kinds that the tool takes.
    taken = [
        str(value).lower().lstrip("#")
        for record in asked
        for key, value in record.fields.items()
        if "label" in name_roles(key, known.lexicon)
    ]
    kinds = {shape(code) for code in taken if not code.isdecimal() or len(taken) == len(asked)}
    for kind in sorted(kinds):
        spoken = [code for code in report.context if shape(code) == kind]
        if spoken and covered.isdisjoint(spoken):
            return spoken[-1]
    return None


def _is_subject(code: str, known: Known) -> bool:
    """A card's last digits or a postcode is a detail, and is checked only as an id."""
    if code.isdecimal() and len(code) <= 4:
        return any(code in source.asked.ids_below for source in known.sources)
    return "@" not in code
