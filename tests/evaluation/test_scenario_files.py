import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surefoot import SurefootError
from surefoot.evaluation.scenario import load_scenarios
from surefoot.testing import load_examples

WORDS = ["yes", "no", "007", "null", "1e3", "12:30", "2026-01-02", "~", "取消订单"]
FILE = "steps:\n" + "".join(f"  - customer: {word}\n\n" for word in WORDS)
SAVED = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be with no mark": lambda text: text.encode("utf-16-be"),
    "pasted from a page": lambda text: text.replace("customer: ", "customer:\xa0").encode(),
    "trailing blanks": lambda text: ("\n \n" + text.replace("\n", " \t\n")).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_customers_words_stay_as_typed_however_the_file_was_saved(write, save):
    [scenario] = load_scenarios(write(save(FILE)))
    assert [line.customer for line in scenario.steps] == WORDS


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("steps:\n  - customer: hi\n    say: x", 3, "did you mean 'says'"),
        ("step:\n  - customer: hi", 1, "did you mean 'steps'"),
        ("steps:\n  - customer: order #12 is late", 2, "drops what follows"),
        ("steps:\n  - customer: note: late", 2, "double quotes"),
        ("steps:\n  - customer: [urgent]", 2, "double quotes"),
        ("steps:\n  - customer: !help me", 2, "double quotes"),
        ('steps:\n  - customer: "hi\n  - press: confirm', 2, "starts here"),
        ("steps:\n\t- customer: hi", 2, "not tabs"),
        ("steps:\n  - customer: hi\n    customer: yes", 3, "given twice"),
        ("steps:\n  - customer: hi\n    press: confirm", 2, "exactly one of"),
        ("steps:\n  - customer: hi\n    calls:", 2, "nothing after 'calls:'"),
        ("steps:\n  - customer: hi\n  - wait: soon", 3, "2 days"),
        ("steps:\n  - customer: hi\ntoday: 01/02/2026", 3, "year-month-day"),
        ("steps:\n  - customer: hi\nfaults:\n  pay: explodes", 4, "'raises'"),
        ("steps:\n  - customer: hi\nstubs:\n  - tool: pay\n    reslt: 1", 4, "'reslt'"),
        ("name: a\nsteps: [customer: hi]\n---\nname: a\nsteps: [customer: ho]", 4, "this name too"),
        ("steps: &a [*a]", 1, "contain themselves"),
        ("# nothing yet", 1, "no scenario"),
        ("steps:\n  - customer: 取消".encode("gbk"), 2, "save the file as UTF-8"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(write, text, line, cause):
    with pytest.raises(SurefootError, match=f"case.yaml, line {line}: ") as raised:
        load_scenarios(write(text))
    assert cause in str(raised.value)


def test_a_stubs_values_are_typed_as_json_would_have_them(write):
    stub = "{tool: find, result: {n: 7, code: 007, ok: true, word: no, text: '7', gone: null}}"
    [scenario] = load_scenarios(write(f"steps: [customer: hi]\nstubs: [{stub}]"))
    result = {"n": 7, "code": "007", "ok": True, "word": "no", "text": "7", "gone": None}
    assert scenario.stubs[0].answer["result"] == result


PIECES = ["steps", "customer", "stubs", "tool", "rules", "choices", "options", "refusal", "end"]
PIECES += ["calls", "faults", ": ", ":\n", "  ", "- ", "\n", "[", "]", "{", "}", ",", '"', "x", "1"]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([".yaml", ".csv", ".jsonl"]))
def test_any_file_loads_or_is_refused_by_name(write, pieces, suffix):
    for load in (load_scenarios, load_examples):
        refusal = None
        try:
            loaded = load(write("".join(pieces).encode(), f"case{suffix}"))
        except SurefootError as error:
            refusal = str(error)
        assert f"case{suffix}, line " in refusal if refusal else loaded


EXAMPLES = {
    "plain.csv": 'text,intent\nno,stop\n"007, please",find\n取消,stop\n',
    "titled.csv": 'Our phrases\n\n Intent ;Text;\nstop;no;\n;;\nfind;007, please;\nstop;"取消"\n',
    "tabs.tsv": "label\tphrase\nstop\tno\nfind\t007, please\nstop\t取消\nstop\tno",
    "lines.jsonl": '{"text": "no", "intent": "stop"}\n\n{"text": "007, please", "intent": "find"}\n'
    '{"text": "取消", "intent": "stop"}',
    "grouped.yaml": "stop:\n  - no\n  - 取消\nfind:\n  - 007, please",
    "rows.yaml": "- {text: no, intent: stop}\n- {text: 取消, intent: stop}\n"
    "- text: 007, please\n  intent: find",
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_are_the_same_in_every_form(write, name, save):
    found = load_examples(write(save(EXAMPLES[name]), name))
    assert found == {"stop": ["no", "取消"], "find": ["007, please"]}


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("a.csv", "text,intent\nok,a\nhi, there,a", "line 3: there are more cells"),
        ("a.csv", 'text,intent\n"two\nlines",a\nhi,', "line 4: the intent is missing"),
        ("a.csv", 'text,intent\n"open,a\nhi,a', "line 2: a quote is left open"),
        ("a.csv", "text,intent\nhi,greet\nho,Greet.", "line 3: the intent 'Greet.' is spelt"),
        ("a.csv", "hello,greet", "line 1: no line has the headings"),
        ("a.csv", "text,intent,Text\nhi,greet,ho", "line 1: two columns are headed 'text'"),
        ("a.jsonl", '{"text": "a", "intent": "b"}\n{"text": ', "line 2: each line must be"),
        ("a.yaml", "stop:\n  - fine\n  - note: late", "line 3: the text must be text"),
        ("a.xlsx", "", "examples come in"),
    ],
)
def test_a_bad_example_is_named_by_its_line(write, name, text, error):
    with pytest.raises(SurefootError, match=error):
        load_examples(write(text, name))
