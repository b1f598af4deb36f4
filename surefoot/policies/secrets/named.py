"""Finding a secret by its name, as in "my password is Plum7"."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile

from surefoot.policies.secrets.pack import any_of, listed, names_of, ordinary
from surefoot.policies.secrets.tokens import Scan, Stretch, has_a_form
from surefoot.text.punctuation import PUNCTUATION
from surefoot.tools.slots import Parameter

_OPEN, _CLOSE = PUNCTUATION.opening_quotes, PUNCTUATION.closing_quotes
_QUOTED = re.compile(rf"\s*[{_OPEN}]([^{_CLOSE}\n]+)[{_CLOSE}]")
_SHORTEST_PASSWORD = 4
_SHORTEST_CODE = 3
_MOST_WORDS = 12


def volunteered(scan: Scan, secrets: Sequence[Parameter]) -> Iterator[Stretch]:
    """What the customer gives as a password, as a code, or as one of the host's secrets."""
    own = [name for secret in secrets if not has_a_form(secret) for name in names_of(secret)]
    for tokens, is_sure in _introduced(scan, [*_generic(scan, "passwords"), *own]):
        password = _password(scan, tokens, is_sure)
        if password and len(password.text) >= _SHORTEST_PASSWORD:
            yield password
    for tokens, _ in _introduced(scan, _generic(scan, "codes")):
        code = _joined(scan, _leading_groups(tokens) or tokens[:1])
        if sum(map(str.isdigit, code.text)) >= _SHORTEST_CODE and not scan.is_an_id(code):
            yield code


def nearest_to_name(scan: Scan, secret: Parameter, fitting: Sequence[Stretch]) -> Iterator[Stretch]:
    """For each mention of a secret, the first stretch after it with its form, or the one before."""
    starts = [token.start for token in fitting]
    for name in re.finditer(any_of(names_of(secret)), scan.folded) if fitting else ():
        yield fitting[min(bisect_left(starts, name.end()), len(fitting) - 1)]


def after_name(scan: Scan, secret: Parameter) -> set[int]:
    """The places where a value would start in "the code is ..." or "code ..."."""
    names = names_of(secret)
    matches = [*re.finditer(any_of(names), scan.folded), *introductions(scan, "gives", names)]
    following = (islice(scan.between(match.end(), len(scan.text)), 1) for match in matches)
    return {token.start for tokens in following for token in tokens}


def introductions(scan: Scan, entry: str, names: Sequence[str]) -> Iterator[re.Match[str]]:
    """Each place where one of the packs' phrases under an entry stands with one of these names."""
    for phrase in listed(entry, scan.languages):
        yield from re.finditer(phrase.replace("<name>", any_of(names)), scan.folded)


def _generic(scan: Scan, entry: str) -> list[str]:
    """The packs' names, but for one that an ordinary slot is made to take, as a Wi-Fi password."""
    slots = [slot for slot in scan.slots if slot.kind in ("text", "id", "integer")]
    titles = [slot.title(language.code).lower() for slot in slots for language in scan.languages]
    names = listed(entry, scan.languages)
    return [n for n in names if not any(re.search(f"{any_of([n])}$", t) for t in titles)]


def _introduced(scan: Scan, names: Sequence[str]) -> Iterator[tuple[list[Stretch], bool]]:
    """The tokens that may begin with a named secret, and whether the wording says that they do."""
    named = list(re.finditer(any_of(names), scan.folded))
    if not named:
        return
    starts = {match.end(): False for match in (*named, *introductions(scan, "may_give", names))}
    starts |= {match.end(): True for match in introductions(scan, "gives", names)}
    for start, is_sure in starts.items():
        tokens = list(islice(scan.between(start, len(scan.text)), _MOST_WORDS))
        if is_sure and (quoted := _QUOTED.match(scan.folded, start)):
            if not all(token.is_known for token in scan.between(*quoted.span(1))):
                yield [Stretch(*quoted.span(1), quoted[1])], True
        elif tokens:
            is_next = not scan.folded[start : tokens[0].start].strip(" \"'(")
            # A wording that is sure of a secret also says where it starts.
            is_overruled = any(map(starts.get, range(start, tokens[0].end)))
            if is_sure or (is_next and not is_overruled):
                yield _clause(scan, tokens), is_sure
    for match in introductions(scan, "follows", names):
        if before := [token for token in scan.tokens if token.end <= match.start()]:
            yield before[-1:], False


def _clause(scan: Scan, tokens: list[Stretch]) -> list[Stretch]:
    """The tokens up to the first punctuation, unless that only parts the groups of a number."""
    for at, (token, following) in enumerate(pairwise(tokens), 1):
        is_grouped = len(token.text) == len(following.text) == 1
        if scan.text[token.end : following.start].strip(" ") and not is_grouped:
            return tokens[:at]
    return tokens


def _password(scan: Scan, tokens: list[Stretch], is_sure: bool) -> Stretch | None:
    first, *rest = tokens
    if groups := _leading_groups(tokens):
        return _joined(scan, groups)
    if not is_sure:
        is_other = scan.is_an_id(first) or scan.is_contact(first)
        return first if first.is_odd and not is_other else None
    if first.is_known and not rest and first.text.isascii():
        is_ordinary = any(first.core.lower() in ordinary(each) for each in scan.languages)
        return None if is_ordinary else first
    if first.is_known:
        # A passphrase may begin with an ordinary word, but does not go on like a sentence.
        is_phrase = len(rest) > 2 and not any(token.is_known for token in rest)
        return _joined(scan, tokens) if is_phrase else None
    if first.is_odd:
        return _joined(scan, [first, *takewhile(lambda t: t.is_odd and not scan.is_an_id(t), rest)])
    # Its end is where two ordinary words in a row, or a last one, take the sentence up again.
    known = [*(token.is_known or scan.is_an_id(token) for token in tokens), True, True]
    end = next(at for at in range(len(known)) if known[at] and known[at + 1])
    return _joined(scan, tokens[:end] or [first])


def _leading_groups(tokens: list[Stretch]) -> list[Stretch]:
    """The groups of a number that opens these tokens, as in "481 516"."""
    return list(takewhile(lambda token: token.is_number, tokens))


def _joined(scan: Scan, tokens: list[Stretch]) -> Stretch:
    start, end = tokens[0].start, tokens[-1].end
    return Stretch(start, end, scan.text[start:end])
