"""The core reads every language's marks from one data file, and holds none itself."""

import re
from pathlib import Path

import pytest

import surefoot
from surefoot.text.punctuation import asks, questions_in, sentences, without_questions

CORE = "runtime graph nodes dialogue llm policies execution tools checkpoints state text"
# These belong to no customer's language: masks, invisible marks, an emoji and a model's silence.
NEUTRAL = "•…🙂\u00ad\u200b\u200c\u200d\u2060\ufeff\ufe0e\ufe0f"
# These are chat templates' own tags.
NOT_READ_FROM_CUSTOMERS = {"finished.py": "◁▷｜"}
SENTENCE_MARKS = re.compile(r"""\[\^?[.;]*(?:!\?|\?!)|"\?" in |endswith\(\(?"\?""")


def language_in(source, allowed=""):
    source = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), source)
    foreign = {char for char in source if not char.isascii()} - set(NEUTRAL + allowed)
    return [*foreign, *SENTENCE_MARKS.findall(source)]


def test_the_core_holds_no_languages_letters_or_marks():
    root = Path(surefoot.__file__).parent
    found = {
        str(path.relative_to(root)): language_in(
            path.read_text(encoding="utf-8"), NOT_READ_FROM_CUSTOMERS.get(path.name, "")
        )
        for package in CORE.split()
        for path in (root / package).rglob("*.py")
    }
    assert "dialogue/planning.py" in found
    assert {name: marks for name, marks in found.items() if marks} == {}


@pytest.mark.parametrize("source", ["# 退款", r'"\u3002"', 'split("[.!?]")', '"?" in text'])
def test_a_languages_marks_in_source_are_noticed(source):
    assert language_in(source)


@pytest.mark.parametrize(
    ("statement", "gap", "question"),
    [("It costs 4.50.", " ", "Shall I go on?"), ("已经发货。", "", "还要退吗？")],
)
def test_a_question_is_told_from_the_sentence_before_it(statement, gap, question):
    text = statement + gap + question
    assert asks(text)
    assert not asks(statement)
    assert sentences(text)[:2] == [statement, question]
    assert [found.strip() for found in questions_in(text)] == [question]
    assert without_questions(text) == statement
