"""Find where a reply says that an action is done, under way or about to happen."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from surefoot.policies.claims.known import Known, name_tokens, shape
from surefoot.policies.claims.mood import AUXILIARIES, Place, is_offer, places
from surefoot.policies.claims.sentences import Sentence
from surefoot.policies.claims.tokens import Token, to_cents

ANY, PAYMENT = "", "$"
_VERBS = AUXILIARIES | {"done", "finished", "not", "none", "if"}
_CUES = frozenset({"do", "done", "finished", "moved", "all_done", "underway"})
_REACH = 40


@dataclass
class Deed:
    sentence: Sentence
    action: str
    """A pack's action, a write tool's name, `PAYMENT` or `ANY`."""
    promised: bool
    needs_receipt: bool
    """The agent says that it did this, so a read that shows the state is not enough."""
    thing: str = ""
    ids: list[str] = field(default_factory=list)
    amounts: list[int] = field(default_factory=list)


def find_deeds(sentences: list[Sentence], known: Known) -> Iterator[Deed]:
    offer = is_offer(sentences)
    for number, sentence in enumerate(sentences):
        if sentence.roles.isdisjoint(_CUES) and sentence.roles.isdisjoint(("perfect", "did")):
            continue
        lead = sentence.lead.roles if sentence.lead else set()
        supposed = not (sentence.roles | lead).isdisjoint(("if", "if_after", "general", "example"))
        for place in places(sentence):
            if place.mood == "open" or (found := _action(place, sentence, known)) is None:
                continue
            action, promised = found
            firm = place.under("perfect") or place.under("did") or place.mine
            if not firm and not lead.isdisjoint(("will", "if", "may", "offer")) and offer:
                continue
            if (promised and (offer or supposed)) or ("general" in sentence.roles and not firm):
                continue
            scope = _scope(place, sentence)
            thing = _thing(place, scope)
            if thing == "status" and action == "change":
                continue  # The new status is the claim.
            fresh = any("fresh" in token.roles for token in place.clause)
            deed = Deed(sentence, action, promised, place.mine or fresh, thing, _subjects(scope))
            if action == PAYMENT or action in known.lexicon.paying:
                deed.amounts = _amounts(scope) or _amounts_below(sentences[number + 1 : number + 4])
            if sentence.text.endswith(":"):
                deed.ids += _listed(sentence, sentences[number + 1 : number + _REACH])
            yield deed


def _action(place: Place, sentence: Sentence, known: Known) -> tuple[str, bool] | None:
    """The action that this word reports, and whether it is only promised."""
    token, roles = place.token, place.token.roles
    promised = place.mood == "promised"
    if place.next_to(1, "describes") or place.next_to(1, "if_after"):
        return None
    if "underway" in roles:
        return (token.action, promised) if place.mood != "bare" or place.at == 0 else None
    if not roles.isdisjoint(("done", "finished", "moved")):
        if place.next_to(-1, "determiner") and place.beside(1) and not place.next_to(-1, "is"):
            return None
        action = token.action if "done" in roles else _object(place, sentence, known)
        if action is not None:
            return action, promised or _is_label(place, sentence)
    if "all_done" in roles and not promised:
        alone = all(t.roles or not t.text.isalnum() for t in place.clause)
        return (ANY, False) if alone and (place.mood == "stated" or len(place.clause) < 4) else None
    if "do" in roles:
        if place.under("did") or (place.mood != "promised" and _closed(place)):
            return token.action, False
        if promised and (place.mine or token.action in known.lexicon.paying):
            return token.action, True
        if token.action in known.lexicon.paying and _amounts(_scope(place, sentence)):
            hedged = not sentence.roles.isdisjoint(("may", "not", "none", "ask", "reported"))
            return None if hedged else (token.action, True)
    if not roles and (place.under("perfect") or place.under("did")):
        return _unlisted(place, sentence, known)
    return None


def _closed(place: Place) -> bool:
    """Whether a mark of completion follows the verb, as 了 does."""
    for token in place.clause[place.at + 1 : place.at + 7]:
        if "did_after" in token.roles:
            return True
        if token.state or not token.roles.isdisjoint(("not", "may", "will", "harmless", "do")):
            break
    return False


def _object(place: Place, sentence: Sentence, known: Known) -> str | None:
    """What was "issued" or "completed": the nearest action that the sentence names."""
    after = place.clause[place.at + 1 : place.at + _REACH]
    before = place.clause[max(place.at - _REACH, 0) : place.at]
    if not place.mine:
        # The subject may lie before an aside or a list: "Your refund, 40 in all, was sent".
        for clause in reversed(
            sentence.clauses[max(place.clause_number - 8, 0) : place.clause_number]
        ):
            if any("do" in token.roles for token in before) or _has_verb(clause):
                break
            before = clause[-_REACH:] + before
    for token in [*after, *before] if place.mine else [*before, *after[:4]]:
        if "do" in token.roles:
            return token.action
    if "moved" in place.token.roles:
        near = [*before, *after]
        if any(token.thing == "money" for token in near) or _amounts([near]):
            return PAYMENT
    return None


def _unlisted(place: Place, sentence: Sentence, known: Known) -> tuple[str, bool] | None:
    """A verb that no pack lists still counts if it is one of the agent's own tools'."""
    word = place.token.text
    for tool, description in known.evidence.writes.items():
        if len(word) == 1:
            pair = sentence.text[place.token.start : place.token.start + 2]
            if len(pair) == 2 and pair.isalpha() and pair in description:
                return tool, False
        elif verb := next((token.text for token in name_tokens(tool, known.lexicon)), ""):
            if len(verb) > 3 and word != verb and word.startswith(verb[:-1]):
                return tool, False
    return None


def _is_label(place: Place, sentence: Sentence) -> bool:
    """ "Updated total:" heads a list of terms as often as it reports a deed."""
    following = sentence.clauses[place.clause_number + 1 : place.clause_number + 2]
    heads = not following or following[0][0].text == ":"
    short = 1 < len(place.clause) < 5 and all(token.kind == "word" for token in place.clause)
    ended = not following and not place.clause[-1].text.isalnum()
    return (
        place.mood == "bare"
        and not place.mine
        and short
        and heads
        and not ended
        and bool(place.beside(1))
    )


def _has_verb(clause: list[Token]) -> bool:
    return any(token.state or not token.roles.isdisjoint(_VERBS) for token in clause)


def _scope(place: Place, sentence: Sentence) -> list[list[Token]]:
    """The word's clause, with the verbless ones around it: lists, asides and labels."""
    first = last = place.clause_number
    clauses = sentence.clauses
    while first > max(place.clause_number - 8, 0) and not _has_verb(clauses[first - 1]):
        first -= 1
    while last + 1 < min(len(clauses), place.clause_number + _REACH):
        if _has_verb(clauses[last + 1]) or any("but" in t.roles for t in clauses[last + 1][:1]):
            break
        last += 1
    return clauses[first : last + 1]


def _thing(place: Place, scope: list[list[Token]]) -> str:
    before, after = place.clause[: place.at + 1], place.clause[place.at + 1 :]
    order = [*after, *before] if place.mine else [*before, *after[:3]]
    return next((token.thing for token in order if token.thing), "")


def _subjects(scope: list[list[Token]]) -> list[str]:
    """The first id of each kind in each clause. A later one is often only compared with."""
    found = []
    for clause in scope:
        ids = [token.text for token in clause if token.kind == "id"]
        found += {shape(code): code for code in reversed(ids)}.values()
    return found


def _listed(lead: Sentence, following: list[Sentence]) -> list[str]:
    items = [item for item in following if item.lead is lead and not _has_verb(item.tokens)]
    return [code for item in items for code in _subjects(item.clauses[:1])]


def _amounts(scope: list[list[Token]]) -> list[int]:
    """The figures given as what was paid, with or without a currency. A price is not one."""
    tokens = [token for clause in scope for token in clause]
    paid, prices = [], []
    for at, token in enumerate(tokens):
        if token.kind != "number" or (token.cents is None and len(token.text) < 2):
            continue
        near = tokens[max(at - 3, 0) : at] + tokens[at + 1 : at + 2]
        if not any("price" in other.roles for other in near):
            paid.append(to_cents(token.text))
        elif token.cents is not None:
            prices.append(token.cents)
    return paid or prices[:1]


def _amounts_below(following: list[Sentence]) -> list[int]:
    """ "The refund is issued. Amount: 40" gives its figure in a sentence of its own."""
    for sentence in following:
        things = {token.thing for token in sentence.tokens[:3]}
        if "money" in things and "price" not in sentence.roles:
            return _amounts(sentence.clauses)[:1]
    return []
