"""What a claim is about: the subject, the ids and the sums that go with its verb."""

from itertools import takewhile

from surefoot.grounding.modality import AUXILIARIES, Place
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has, shape, to_cents

_VERBS = AUXILIARIES | {"done", "finished", "not", "none", "if"}
_GRAMMAR = _VERBS | {"me", "you", "pronoun", "determiner", "definite", "preposition", "adverb"}
_GRAMMAR |= {
    "ask",
    "harmless",
    "fronting",
    "reported",
    "and",
    "but",
    "every",
    "request",
    "vague",
    "ignored",
    "did_after",
    "currency",
    "unit",
}
# Bounds on how far a verb looks, which keep the work linear in the reply's length.
_CLAUSES, _TOKENS, _NEAR = 10, 40, 5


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


def objects(place: Place, sentence: Sentence) -> list[tuple[list[Token], list[list[Token]]]]:
    """Each thing that the verb is said of, as its noun phrase and the clauses about it.

    "I changed your password and the address of PO1" has two, as has "A and B are booked".
    """
    before = _since_last_verb(place.before(_TOKENS))
    after = place.clause[place.at + 1 : place.at + _TOKENS]
    if has(place.before(3), "ask"):  # No object is named, as in "a summary of what I have done".
        return [([], scope_of(place, sentence))]
    if place.token.thing:  # "The address is now" is one phrase.
        head = [place.token]
    elif place.mine:
        head = [] if has(after[:1], "pronoun") and not has(after[:1], "definite") else _head(after)
        # The object may come first, as in "the exchange that we made".
        head = head or _head(before[-_NEAR:])
    else:
        head = _head(before) or (_head(after, 1) if place.auxiliary is None else [])
        if not head and place.clause_number and place.clause[0].text == ":":
            # The subject may stand before a colon, as in "Address: updated".
            head = _head(sentence.clauses[place.clause_number - 1][-_NEAR:])
    found: list[tuple[list[Token], list[list[Token]]]] = [(head, [])]
    scope = scope_of(place, sentence)
    for clause, following in zip(scope, [*scope[1:], None], strict=True):
        is_joined = following is place.clause and has(following[:1], "and") and not place.mine
        if is_joined and (other := _head(clause)):
            found.append((other, [clause]))
            continue
        is_joined_on = clause[0].start > place.token.start and has(clause[:1], "and")
        is_thing = not any(token.cents or token.has("me", "harmless") for token in clause)
        if is_joined_on and is_thing and place.mine and (other := _head(clause)):
            found.append((other, [clause]))
        else:
            found[-1 if place.mine else 0][1].append(clause)
    return found


def is_noun(token: Token) -> bool:
    """Whether a word may name a thing, which it may unless it is known to be something else."""
    if token.has("status", "done", "past", "finished"):
        return False
    is_word = token.kind == "word" and token.text[0].isalpha()
    return bool(token.action or token.thing) or (is_word and not token.has(*_GRAMMAR))


def _since_last_verb(before: list[Token]) -> list[Token]:
    """What follows an earlier verb: "your car was" in "I am sorry that your car was"."""
    end = len(before)
    while end and before[end - 1].has("adverb", "not", *AUXILIARIES):
        end -= 1
    if end and before[end - 1].has("pronoun") and not before[end - 1].has("definite", "every"):
        return []
    verbs = [
        at
        for at, token in enumerate(before[:end])
        if token.has(*AUXILIARIES) or (token.has("harmless") and not token.has("past"))
    ]
    return before[verbs[-1] + 1 :] if verbs else before


def _head(tokens: list[Token], within: int = _TOKENS) -> list[Token]:
    """The first noun phrase, up to its preposition: "late fee" in "the late fee on your card"."""
    head: list[Token] = []
    for at, token in enumerate(tokens):
        if token.has("preposition", *AUXILIARIES) and (head or at < within < _TOKENS):
            break
        if token.cents or is_noun(token):
            head.append(token)
    return head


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
