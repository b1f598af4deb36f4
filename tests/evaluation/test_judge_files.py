"""Rubrics and golden sets as people save them, and the command that reads them."""

import json
from decimal import Decimal

import pytest
from click.testing import CliRunner

from surefoot import SurefootError
from surefoot.cli import main
from surefoot.evaluation.judge import load_rubric
from surefoot.evaluation.judge.golden import load_golden
from surefoot.testing import ScriptedModel

RUBRIC = """\
name: 售后
version: 1.10
Pass mark: 75%

criteria:
  - id: loops
    code: no_loops
    gate: yes
  - id: no
    question: 客服是否礼貌？
    weight: 0,5
  - id: kind
    question: Was it kind?
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rubric_reads_as_it_was_meant(write, encoding):
    rubric = load_rubric(write(RUBRIC.replace("\n", "\r\n").encode(encoding)))
    assert (rubric.name, rubric.version, rubric.pass_mark) == ("售后", "1.10", Decimal("0.75"))
    read = [(c.id, c.weight, c.gate) for c in rubric.criteria]
    assert read == [("loops", 1, True), ("no", 0.5, False), ("kind", 1, False)]


def test_an_edit_shows_in_the_label_though_the_version_stays(write):
    texts = (RUBRIC, RUBRIC + "\n# a comment\n", RUBRIC.replace("0,5", "2"))
    first, same, edited = (load_rubric(write(text)).label for text in texts)
    assert first == same != edited


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("weight:", "wieght:", "line 11: unknown key 'wieght': did you mean 'weight'"),
        ("0,5", "-1", "line 11: weight: .* greater than or equal to 0"),
        ("0,5", "1,000", "line 11: weight: '1,000' is not a number"),
        ("0,5", "nan", "line 11: weight: .* finite"),
        ("75%", "75", "line 3: Pass mark: .* less than or equal to 1"),
        ("gate: yes", "gate:", "line 8: gate has no value"),
        ("gate: yes", "question: Why?", "line 6: a criterion has either 'code' or 'question'"),
        ("id: kind", "id: loops", "line 12: two criteria have the id 'loops'"),
        ("no_loops", "no_lops", "line 7: can't load no_lops: .* one of writes_settled"),
        ("no_loops", "json:nope", "line 7: can't load json:nope"),
        ("version: 1.10\n", "", "line 1: version: this is missing"),
        (RUBRIC, "", "line 1: a file holds one rubric"),
        (RUBRIC, "- a", "line 1: write lines of 'key: value'"),
    ],
)
def test_a_rubrics_error_names_the_file_line_and_cause(write, old, new, error):
    with pytest.raises(SurefootError, match=f"case.yaml, {error}"):
        load_rubric(write(RUBRIC.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "g.yaml",
            "- {session: 007, result: yes, score: .8}\n"
            "- {session: s, result: fail, failed_gates: loops}",
        ),
        (
            "g.json",
            '[{"session": "007", "result": true, "score": 0.8},'
            ' {"session": "s", "result": 0, "failed_gates": ["loops"]}]',
        ),
        (
            "g.csv",
            "March\r\nSession;Result;Score;Failed gates;By\r\n"
            '007;Ｐａｓｓ;８０％;;x\r\n;;;;\r\ns;FALSE;;"loops" \r\n',
        ),
    ],
)
def test_a_golden_set_reads_alike_in_each_form(write, name, text):
    rubric = load_rubric(write(RUBRIC))
    golden = load_golden(write(text.encode("utf-16"), name), rubric, ["007", "s"]).values()
    read = [(gold.session, gold.result, gold.value, gold.gates_failed) for gold in golden]
    assert read == [("007", "pass", 0.8, []), ("s", "fail", 0, ["loops"])]


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ("s,fail", "session 's' is given twice"),
        ("x,pass", "there is no session 'x'"),
        ("t,maybe", "result: .* 'pass' or 'fail'"),
        ("t,", "result: this is missing"),
        ("t,fail,kind", "'kind' is not among the rubric's gates: loops"),
        ("t,pass,loops", "a session that fails a gate can't pass"),
        ("t,fail,loops,more", "there are more cells than headings"),
        ('t,"fail', "a quote is left open"),
    ],
)
def test_a_golden_sets_error_names_the_file_line_and_cause(write, row, error):
    path = write(f"session,result,failed_gates\ns,pass\n\n{row}\n", "g.csv")
    with pytest.raises(SurefootError, match=f"g.csv, line 4: {error}"):
        load_golden(path, load_rubric(write(RUBRIC)), ["s", "t"])


NO = {"answer": "no", "reason": "\x1b[31mcurt", "locators": [{"at": "message 2"}]}
STERN = ScriptedModel(
    [json.dumps({"verdicts": [NO | {"id": "no"}, NO | {"id": "kind"}]})], repeat=True
)


def test_the_command_scores_explains_measures_and_compares(db, write):
    def run(*arguments, status):
        words = ["judge", f"demo:{db}", *map(str, arguments)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    CliRunner().invoke(main, ["demo", "--db", db, "--session", "s"], "where is PO1001\n")
    assert "1 passed, 0 failed, 0 unscored" in run(status=0)
    assert "there is no session 'x'" in run("x", status=1)
    own = ("--rubric", write(RUBRIC))
    assert "0 passed, 0 failed, 1 unscored" in run("s", *own, status=1)

    own += ("--model", "tests.evaluation.test_judge_files:STERN")
    assert "\ufffd[31mcurt" in run(*own, "--explain", status=1)
    own += ("--golden", write("session,result\ns,pass", "g.csv"), "--batch", 10, "--batch", 1)
    assert "2 against 1" in run(*own, status=0)
    first, second = run(*own, "--json", status=0)["runs"]
    assert first["agreement"]["bias"]["value"] == pytest.approx(1 / 2.5 - 1)
    assert second["against_first"]["calls"] == [1, 2]
