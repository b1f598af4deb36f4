"""Going on with a procedure after staff have changed the arguments of one of its writes."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import product

from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.procedures.corrections import answers_of, with_answers
from surefoot.dialogue.procedures.rerun import Ended, Next, Proposed, Succeeded, rerun
from surefoot.jsonable import Json, leaves
from surefoot.policies.repeats import same_write
from surefoot.state import Args, Logged, ProcedureLog
from surefoot.tools.procedures import HandOver, Say


def take_new_terms(conversation: Conversation, log: ProcedureLog) -> bool:
    """Give the body the new values in place of the answers that the old ones came from.

    That holds only if the body, run with them, proposes just the write that was made.
    """
    last, position = log.entries[-1] if log.entries else None, conversation.tools.position()
    if not (last and last.changed and position and log.receipts):
        return False
    name, made = conversation.state.intent or "", log.receipts[-1]
    places, given = answers_of(conversation, log, position)
    for news in _replacements(last, given):
        trial = with_answers(log, {slot: places[slot] for slot in news}, news)
        before = trial.entries[:-1]
        found = rerun(
            conversation.services, conversation.services.tools[name], trial.but(entries=before)
        )
        wanted = found.next
        if isinstance(wanted, Proposed) and same_write(conversation.tools, wanted, made):
            conversation.agenda.set_log(
                trial.but(entries=[*before, last.but(mark=found.mark, changed={})])
            )
            conversation.agenda.set_intent(name, conversation.state.slots | news)
            return True
    return False


def rests_on_old_terms(log: ProcedureLog, wanted: Next) -> bool:
    """Whether the body would go on from values that staff have replaced.

    It can know the new ones only from the write's result, and must then not pass the old ones on.
    """
    if isinstance(wanted, Ended | Succeeded | HandOver):
        return False
    passed = list(leaves(wanted.args)) if isinstance(wanted, Proposed) else []
    for entry in log.entries:
        told = list(leaves(entry.outcome.result)) if entry.outcome else []
        for old, new in entry.changed.values():
            if isinstance(wanted, Say):
                if all(str(leaf) in str(wanted.text) for leaf in leaves(old)):
                    return True
            elif not _is_among(new, told) or (
                _is_among(old, passed) and not _is_among(new, passed)
            ):
                return True
    return False


def _replacements(entry: Logged, given: Args) -> Iterator[Args]:
    """Each way to put the new values in the place of answers that equal the old ones."""
    ways = [
        [(slot, new) for slot, value in given.items() if _is_equal(value, old)]
        for old, new in entry.changed.values()
    ]
    return (dict(pairs) for pairs in product(*filter(None, ways)) if pairs)


def _is_among(value: Json, found: list[Json]) -> bool:
    return all(any(_is_equal(leaf, other) for other in found) for leaf in leaves(value))


def _is_equal(one: Json, other: Json) -> bool:
    with suppress(ArithmeticError):
        return Decimal(str(one)) == Decimal(str(other))
    return bool(one == other)
