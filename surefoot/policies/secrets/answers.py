"""Reading the answer to a secret's question. What may be the secret is masked, used or not."""

import re
from itertools import takewhile

from surefoot.policies.secrets import SECRET
from surefoot.policies.secrets.named import introductions, volunteered
from surefoot.policies.secrets.pack import names_of, usual_names
from surefoot.policies.secrets.tokens import Scan, Stretch, fits, has_a_form, spelt
from surefoot.text.acts import read_act, read_remark
from surefoot.text.folding import narrow
from surefoot.tools.slots import Parameter

_SHORTEST_HIDDEN = 3
_LONGEST_CODE = 33
_REMARKS = ["not_received", "holds_on", "goes_back"]


def take_secret(scan: Scan, asked: Parameter, *, is_request: bool) -> tuple[str, str | None]:
    """The message with the secret masked, and the secret if there is just one.

    `is_request` says that the message reads as a request for one of the tools.
    """
    whole, act = scan.text.strip(), read_act(scan.text, scan.languages)
    is_remark = read_remark(scan.text, scan.languages, _REMARKS)
    if not whole.strip("•") or ((act or is_remark or SECRET in whole) and not scan.unknown):
        return scan.text, None  # An exported session holds masks, and must play again.
    takes_a_sentence = len(scan.tokens) > 1 and fits(asked, whole)
    if has_a_form(asked) and not takes_a_sentence:
        return _by_form(scan, asked, is_request)
    is_request = is_request and len(scan.tokens) > 1 and not _introduced(scan, asked)
    if act or (is_request and all(map(scan.is_an_id, scan.unknown))):
        return scan.masked(t for t in scan.unknown if not scan.is_an_id(t)), None
    answer = _free_answer(scan, asked)
    if not fits(asked, value := scan.text[answer.start : answer.end]):
        return scan.masked([answer, *scan.unknown]), None
    return scan.masked(scan.unknown, [answer]), value


def _by_form(scan: Scan, asked: Parameter, is_request: bool) -> tuple[str, str | None]:
    whole = narrow(scan.text).strip()
    is_plain = all(char.isascii() for char in whole if char.isdecimal())
    if is_plain and len(scan.tokens) < 2 and not _introduced(scan, asked) and fits(asked, whole):
        return SECRET, whole
    fitting = scan.fitting(asked, is_asked=True)
    # An ordinary word may have the form by chance, so it is used only if nothing else can be meant.
    likely = {t: v for t, v in fitting.items() if t.is_odd or t.text.isupper()}
    if not (likely or is_request) and all(_is_within(t, fitting) for t in scan.unknown):
        likely = fitting
    others = [t for t in scan.unknown if not (_is_within(t, fitting) or scan.is_an_id(t))]
    hidden = [*fitting, *_mistyped(scan, asked, others, is_request), *volunteered(scan, [])]
    if len(values := set(likely.values())) == 1:
        return scan.masked(hidden, likely), values.pop()
    return scan.masked(hidden), None


def _mistyped(
    scan: Scan, asked: Parameter, tokens: list[Stretch], is_request: bool
) -> list[Stretch]:
    """The tokens that may be a wrong try at the secret. A request keeps its sums."""
    numbers = [token for token in tokens if token.is_number]
    digits = "".join(re.findall(r"\d", "".join(token.text for token in numbers)))
    if is_request and not any(fits(asked, digits + "0" * missing) for missing in (0, 1)):
        numbers = []
    start = _introduced(scan, asked)
    # With some patterns, a try may be nothing but letters.
    takes_letters = any(spelt(asked, "a" * length) for length in range(1, _LONGEST_CODE))

    def is_a_try(word: Stretch) -> bool:
        is_near = spelt(asked, word.core[1:]) or spelt(asked, word.core + word.core[-1:])
        return bool(is_near and not is_request) or scan.is_alone(word) or 0 < start <= word.start

    words = [t for t in tokens if not t.is_number and (t.is_odd or (takes_letters and is_a_try(t)))]
    return [
        *(token.trimmed() for token in numbers if len(digits) >= _SHORTEST_HIDDEN),
        *(token for token in words if len(token.core) >= _SHORTEST_HIDDEN),
    ]


def _free_answer(scan: Scan, asked: Parameter) -> Stretch:
    """The message less the words that lead up to the secret, and any remark after it."""
    text, start = scan.text, _introduced(scan, asked)
    ends = [match.start() for match in introductions(scan, "follows", _names(scan, asked))]
    end = min((at for at in ends if at > start), default=len(text))
    tokens = list(scan.between(start, end))
    remark = list(takewhile(lambda token: token.is_known, reversed(tokens[1:])))
    if remark:
        last = tokens[-len(remark) - 1]
        is_apart = bool(text[last.end : remark[-1].start].strip())
        if last.is_odd or (is_apart and read_act(text[last.end : end], scan.languages)):
            tokens, end = tokens[: -len(remark)], last.end
    if tokens and (start or end < len(text)):
        return Stretch(tokens[0].start, tokens[-1].end, "")
    return Stretch(len(text) - len(text.lstrip()), len(text.rstrip()), "")


def _introduced(scan: Scan, asked: Parameter) -> int:
    """Where the answer starts, after "it is" or "my password is". With no such words, 0."""
    ends = [match.end() for match in introductions(scan, "gives", _names(scan, asked))]
    opener = re.search(rf"{scan.opener.pattern}(?:\W?\s|(?<![ -~]))", scan.folded)
    if opener and all(token.is_known for token in scan.between(0, opener.start())):
        ends.append(opener.end())
    return min(ends, default=0)


def _names(scan: Scan, asked: Parameter) -> list[str]:
    return [*names_of(asked), *usual_names(scan.languages)]


def _is_within(token: Stretch, stretches: dict[Stretch, str]) -> bool:
    return any(map(token.overlaps, stretches))
