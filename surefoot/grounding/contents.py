"""What a text of the evidence holds: ids, amounts or, in a name, words."""

import re
from functools import lru_cache

from surefoot.grounding.sentences import read_line
from surefoot.grounding.tokens import DIGITS, Token, to_cents, tokenize
from surefoot.grounding.words import Lexicon
from surefoot.text.folding import plain

_CODE = re.compile(r"[a-z0-9_@.+-]+")
_PART = re.compile(r"[a-z0-9]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
MOST_TERMS = 6


def codes(text: str) -> frozenset[str]:
    """Whatever in a text could be quoted as an id, whole or in part."""
    if text.isdecimal() and text.isascii():
        return frozenset([text])
    whole = [code.strip(".-+") for code in _CODE.findall(plain(text).lower())]
    whole = [code for code in whole if "@" in code or DIGITS.search(code)]
    parts = [part for code in whole for part in _PART.findall(code) + DIGITS.findall(code)]
    parts += [code.partition("_")[2] for code in whole]
    return frozenset(whole + [part for part in parts if len(part) > 2 and not part.isalpha()])


def figures(text: str, lexicon: Lexicon, *, bare: bool = False) -> frozenset[int]:
    """The amounts in free text. With `bare`, every figure that could be one."""
    return frozenset(
        to_cents(token.text)
        for sentence in read_line(text, lexicon)
        for token in sentence.tokens
        if token.cents is not None or (bare and token.kind == "number")
    )


def totals(amounts: list[int]) -> set[int]:
    """The sum of any of a few amounts. Of many, only the sum of all."""
    if len(amounts) > MOST_TERMS:
        return {*amounts, sum(amounts)}
    sums = {0}
    for amount in amounts:
        sums |= {total + amount for total in sums}
    return sums - {0}


# For the instructions alone, which are long and come with every reply. No session's text is kept.
instruction_codes = lru_cache(maxsize=64)(codes)
instruction_figures = lru_cache(maxsize=64)(figures)


@lru_cache(maxsize=2048)
def name_tokens(name: str, lexicon: Lexicon) -> list[Token]:
    """The words of a tool's name, a field's name or a status code."""
    return tokenize(_HUMP.sub(" ", name), lexicon)


@lru_cache(maxsize=2048)
def name_roles(name: str, lexicon: Lexicon) -> frozenset[str]:
    return frozenset(role for word in name_tokens(name, lexicon) for role in word.roles)


def terms(tokens: list[Token], text: str, lexicon: Lexicon) -> set[str]:
    """What words are compared by: their stems, and the packs' names for actions and things."""
    names = {name for token in tokens for name in (token.action, token.thing) if name}
    return names | lexicon.stems(text)


def name_terms(name: str, lexicon: Lexicon) -> set[str]:
    text = _HUMP.sub(" ", name)
    return terms(tokenize(text, lexicon), text, lexicon)
