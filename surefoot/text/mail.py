"""A message without what e-mail adds to it: quoted history, a signature and a device's footer.

Mail parsers drop all that follows "Thanks,", and with it the "but only if it is free" that makes a
yes no yes. Here a line is dropped only if it looks like part of a signature.
"""

import re
from collections.abc import Sequence
from functools import cache

from surefoot.text.consent import read_consent
from surefoot.text.folding import collapsed
from surefoot.text.language import Language, Table
from surefoot.text.punctuation import PUNCTUATION, one_of, sentences
from surefoot.text.writing import common_words, is_number, split_words

_RULE = re.compile(one_of(PUNCTUATION.rules) + "{2,}")
_CONTACT = re.compile(r"\S*(?:@|www\.|://)\S+|[+(]*\d(?:[ ().-]{0,2}\d){6,}")
# This matches the "of" in "Head of Sales", and a label such as "tel:".
_JOINT = re.compile(rf" (?:{'|'.join(PUNCTUATION.name_joints)}) (?=[A-Z])|\b[a-z]{{1,6}}:")
_WORDS = re.compile(r"[^\W\d_]+")
_LONGEST_LINE = 500
_LONGEST_SIGNATURE_LINE = 100
_MOST_SIGNATURE_LINES = 10


class _MailFile(Table):
    history: list[re.Pattern[str]] = []
    headers: list[re.Pattern[str]] = []
    sign_offs: list[re.Pattern[str]] = []
    footers: list[re.Pattern[str]] = []
    disclaimers: list[re.Pattern[str]] = []
    automatic: list[re.Pattern[str]] = []


def own_words(text: str, languages: Sequence[Language]) -> str:
    """What the customer wrote this time. If nothing would be left, it is the whole text."""
    if "\n" not in text:
        return text
    pack, lines = _merged(tuple(languages)), text.splitlines()
    kept = [line for line in _before_history(lines, pack) if not _is(pack.footers, line)]
    kept = _without_signature(kept, pack, languages)
    return text if kept == lines else "\n".join(kept).strip() or text


def is_automatic(text: str, languages: Sequence[Language]) -> bool:
    """Whether a message says of itself that an auto-responder wrote it."""
    forms = _merged(tuple(languages)).automatic
    return any(_is(forms, sentence) for sentence in sentences(text[:_LONGEST_LINE]))


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the pack has a `mail.toml`, and it is wrong."""
    _merged((language,))


@cache
def _merged(languages: tuple[Language, ...]) -> _MailFile:
    packs = [language.section("mail", _MailFile) for language in languages if language.has("mail")]
    return _MailFile(
        **{key: [p for pack in packs for p in vars(pack)[key]] for key in vars(_MailFile())}
    )


def _is(forms: list[re.Pattern[str]], line: str) -> bool:
    plain = collapsed(line[:_LONGEST_LINE]).rstrip("," + PUNCTUATION.full_stops)
    return any(form.fullmatch(plain) for form in forms)


def _before_history(lines: list[str], pack: _MailFile) -> list[str]:
    """The lines that are not quoted. Where quotes are marked, replies may stand between them."""
    is_quoted = [line.lstrip().startswith(">") for line in lines]
    kept = []
    for at, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if is_quoted[at]:
            continue
        # A long "On Tuesday ... wrote:" is wrapped, and its second line is dropped with the first.
        is_wrapped = not _is(pack.history, following) and _is(pack.history, f"{line} {following}")
        if line.strip() and (is_wrapped or _is(pack.history, line)):
            if not any(is_quoted[at : at + 4]):
                break
            is_quoted[at + is_wrapped] = True
        elif _is(pack.disclaimers, line) or (
            _is(pack.headers, line) and _is(pack.headers, following) and _has_a_sender(lines, at)
        ):
            break
        else:
            kept.append(line)
    return kept


def _has_a_sender(lines: list[str], at: int) -> bool:
    """A mail's headers hold an address or a time, unlike "From: Leeds" above "To: York"."""
    return any(re.search(r"@|\d:\d\d", line) for line in lines[at : at + 3])


def _without_signature(
    lines: list[str], pack: _MailFile, languages: Sequence[Language]
) -> list[str]:
    written = [at for at, line in enumerate(lines) if line.strip()]
    start = len(lines)
    # From the end, so that only a block that closes the message is a signature.
    for at in reversed(written[1:][-_MOST_SIGNATURE_LINES:]):
        line, below = lines[at].strip(), "".join(lines[at + 1 : start]).strip()
        if _RULE.fullmatch(line) or _is(pack.sign_offs, line):
            if not below[:1].isdigit():  # A signature opens with a name, and "30" is a value.
                start = at
        elif not _could_sign(line, languages):
            break
    return lines[:start]


def _could_sign(line: str, languages: Sequence[Language]) -> bool:
    """Whether a line is a name, a title or a way to reach someone, and says nothing more."""
    rest = _CONTACT.sub(" ", _JOINT.sub(" ", line[:_LONGEST_LINE]))
    if len(line) > _LONGEST_SIGNATURE_LINE or any(map(str.islower, _WORDS.findall(rest))):
        return False
    common = {word for language in languages for word in common_words(language)}
    words = split_words(rest, languages).words
    if not any(map(str.isalpha, words)):
        return not any(map(is_number, words))
    return common.isdisjoint(words) and read_consent(rest, languages).verdict == "other"
