"""What a claim is about: the subject, the ids and the sums that go with its verb."""

from itertools import takewhile

from surefoot.grounding.modality import AUXILIARIES, Place
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has, shape, to_cents

_VERBS = AUXILIARIES | {"done", "finished", "not", "none", "if"}
# Bounds on how far a verb looks, which keep the work linear in the reply's length.
_CLAUSES, _TOKENS = 10, 40


def scope_of(place: Place, sentence: Sentence) -> list[list[Token]]:
    """The verb's clause, with the verbless ones around it: lists, asides and labels."""
    first = last = place.clause_number
    clauses = sentence.clauses
    while first > max(place.clause_number - _CLAUSES, 0) and not _has_verb(clauses[first - 1]):
        first -= 1
    for clause in clauses[last + 1 : last + 2 * _CLAUSES]:
        if _has_verb(clause) or "but" in clause[0].roles:
            break
        last += 1
    return clauses[first : last + 1]


def subject_of(place: Place, sentence: Sentence) -> list[Token]:
    """The words before the verb, back past asides: "Your refund, 40 in all, was sent"."""
    before = place.before(_TOKENS)
    if place.mine:
        return before
    # "It has been sent" and "and has been sent" borrow the subject of what came before.
    light = ("pronoun", "and", "but", "fresh", *AUXILIARIES)
    has_own = any(token.text.isalnum() and not token.has(*light) for token in before)
    borrows = place.auxiliary is not None and not has_own
    earlier = sentence.clauses[max(place.clause_number - _CLAUSES, 0) : place.clause_number]
    if borrows and not earlier and sentence.previous:
        earlier = sentence.previous.clauses[-_CLAUSES:]
    for clause in reversed(earlier):
        if has(before, "do") or (_has_verb(clause) and not borrows):
            break
        before = clause[-_TOKENS:] + before
    return before


def objects(place: Place, sentence: Sentence) -> list[tuple[str, list[list[Token]]]]:
    """Each thing acted on, with its clauses: "I changed your password and the address of PO1"."""
    found: list[tuple[str, list[list[Token]]]] = [(_thing(place, sentence), [])]
    for clause in scope_of(place, sentence):
        thing = next((token.thing for token in clause[:4] if token.thing), "")
        is_joined_on = clause[0].start > place.token.start and "and" in clause[0].roles
        if thing and place.mine and is_joined_on:
            found.append((thing, []))
        found[-1][1].append(clause)
    return found


def _thing(place: Place, sentence: Sentence) -> str:
    if any(token.thing == "status" for token in place.before(3)):
        return "status"
    before = [*subject_of(place, sentence), place.token]
    after = place.clause[place.at + 1 : place.at + _TOKENS]
    order = [*after, *before] if place.mine else [*before, *after]
    return next((token.thing for token in order if token.thing), "")


def subjects(scope: list[list[Token]]) -> list[str]:
    """The first id of each kind in each clause. A later one is often only compared with."""
    found: list[str] = []
    for clause in scope:
        end = next((at for at, t in enumerate(clause) if "like" in t.roles), len(clause))
        ids = [token.text for token in clause[:end] if token.kind == "id"]
        found += {shape(code): code for code in reversed(ids)}.values()
    return found


def listed(lead: Sentence, following: list[Sentence]) -> list[str]:
    """The ids in the list that "I have cancelled these:" opens."""
    items = list(takewhile(lambda item: item.depth > lead.depth, following))
    ids = [
        item.ids[0].text
        for item in items
        if item.ids and item.depth == items[0].depth and not _has_verb(item.tokens)
    ]
    return [code for code in ids if shape(code) == shape(ids[0])]


def state_of_all(place: Place, sentence: Sentence) -> str:
    """The state in "all your pending orders", unless the sentence goes on to narrow it."""
    if sentence.has("but", "not", "general"):
        return ""
    clause = place.clause[max(place.at - _TOKENS, 0) : place.at + _TOKENS]
    for at in (at for at, token in enumerate(clause) if "every" in token.roles):
        for token in takewhile(lambda token: not token.thing, clause[at + 1 : at + 4]):
            if token.state and not token.action:
                return token.state
    return ""


def new_figures(place: Place, sentence: Sentence, following: list[Sentence]) -> list[str]:
    """The figures in what a thing was changed to, such as a house number and a postcode."""
    after = [token for token in sentence.tokens if token.start > place.token.start][:_TOKENS]
    if sentence.text.endswith(":") and following:
        after += following[0].tokens[:_TOKENS]
    return [t.text for t in after if t.text.isdecimal() and len(t.text) > 2 and t.cents is None]


def sums_of(place: Place, scope: list[list[Token]]) -> list[int]:
    """The sums in the verb's own clause and those listed after it, or else any in its scope."""
    later = [clause for clause in scope if clause[0].start > place.token.start]
    if not sums(place.clause, prices=False):
        label = sums(later[0], prices=False) if later and later[0][0].text in (":", "(") else []
        return label or sums([token for clause in scope for token in clause])
    joined = (clause for clause in later if "and" in clause[0].roles)
    more = [clause for clause in joined if not any(token.action for token in clause)]
    return [cents for clause in (place.clause, *more) for cents in sums(clause, prices=False)]


def sums(tokens: list[Token], *, prices: bool = True) -> list[int]:
    """Figures given as what was paid, with or without a currency. A price is the last resort."""
    paid, priced = [], []
    for at, token in enumerate(tokens):
        if token.kind != "number":
            continue
        # A lone digit that runs on into a word counts something: "refunded 2 lamps".
        counts = any(other.text.isalpha() and not other.roles for other in tokens[at + 1 : at + 2])
        follows = has(tokens[max(at - 2, 0) : at], "money")
        if token.cents is None and len(token.text) < 2 and (counts or not follows):
            continue
        near = tokens[max(at - 3, 0) : at] + tokens[at + 1 : at + 2]
        if not has(near, "price"):
            paid.append(to_cents(token.text))
        elif token.cents is not None and prices:
            priced.append(token.cents)
    return [cents for cents in paid or priced[:1] if cents]


def sums_below(following: list[Sentence]) -> list[int]:
    """A sum given in a sentence of its own: "It is refunded. Amount: 40"."""
    for sentence in following:
        if any(t.thing == "money" for t in sentence.tokens[:3]) and "price" not in sentence.roles:
            return sums(sentence.tokens)[:1]
    return []


def _has_verb(clause: list[Token]) -> bool:
    """A state or a past form after a determiner only describes: "your pending order"."""
    return any(
        (token.state or not token.roles.isdisjoint(_VERBS))
        and not (at and "determiner" in clause[at - 1].roles and (token.state or token.action))
        for at, token in enumerate(clause)
    )
