import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from surefoot.cli import main
from surefoot.local.intents.encoder import default_encoder

GOOD = "name: good\nuser: alice\nsteps:\n  - customer: cancel order PO1002\n    pause: confirm\n"
BAD = 'name: <script>bad\nsteps:\n  - customer: "<img src=x>\\e[2J"\n    says: never this\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def test_a_run_records_its_trials_seeds_and_settings(run, write):
    result = run("eval", "demo", write(GOOD), "-k", 2, "--seed", 7, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, [trial["seed"] for trial in report["trials"]]) == (0, [7, 8])
    assert "Trials: 2 of 2" in result.stderr
    assert {"version.langgraph", "prompt.planner", "limits.max_steps"} <= report["record"].keys()
    assert "not_shipped" in report["record"]["tool.cancel_order"]["rules"]


def test_the_demo_passes_every_example_scenario(run):
    if default_encoder() is None:
        pytest.skip("the embedding model is off or can't be downloaded")
    result = run("eval", "demo", Path(__file__).parents[2] / "examples" / "scenarios")
    assert result.exit_code == 0, result.stdout


def test_a_failure_sets_the_status_and_its_text_stays_text(run, write, tmp_path):
    result = run("eval", "demo", write(BAD + "tags: <b>\n"), "--html", "out/run.html")
    page = (tmp_path / "out" / "run.html").read_text("utf-8")
    assert result.exit_code == 1
    assert "Failed: wrong reply (1)" in result.stdout
    assert "perceive -> route" in result.stdout
    assert "\x1b" not in result.stdout
    assert "&lt;img src=x&gt;" in page
    assert not any(markup in page for markup in ("<img", "<script", "<b>", "http:", "https:"))


def test_a_comparison_fails_on_what_got_worse_and_not_on_what_was_known(run, write):
    run("eval", "demo", write(f"{GOOD}---\n{BAD}"), "--out", "then.json")
    assert run("eval", "demo", "case.yaml", "--compare", "then.json").exit_code == 0
    write(f"{GOOD.replace('PO1002', 'PO1003')}---\n{BAD.replace('says', 'never_says')}")
    result = run("eval", "demo", "case.yaml", "--compare", "then.json")
    assert result.exit_code == 1
    assert "Worse: good (1 of 1, now 0 of 1)" in result.stdout
    assert "Changed: scenario.good" in result.stdout


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["demo", "nowhere"], "no file or folder"),
        (["demo", "case.yaml", "--only", "zebra"], "no scenario has 'zebra'"),
        (["demo", "case.yaml", "--compare", "case.yaml"], "not the JSON of an evaluation"),
        (["os:getcwd", "case.yaml"], "not an Agent"),
    ],
)
def test_bad_input_gets_one_clear_line(run, write, args, error):
    write(GOOD)
    result = run("eval", *args)
    assert (result.exit_code, error in result.stderr) == (1, True)


def test_confused_intents_are_reported(run, write):
    file = write("text,intent\ncancel my order,query_order\nwhere is my order,query_order", "a.csv")
    report = json.loads(run("intents", "demo", file, "--json").stdout)
    [confused] = report["confused"]
    assert (confused["label"], confused["guess"]) == ("query_order", "cancel_order")
    assert report["right"]["value"] == 0.5


def test_without_a_file_an_example_under_the_wrong_tool_is_found(run, write):
    write(
        """
        from surefoot import Agent, tool
        opening = [f"what time do you open on {day}" for day in "monday friday sunday".split()]
        parking = [f"where can I park my {what}" for what in "car van bike truck".split()]
        hours = tool(lambda: 1, name="hours", examples=[*opening, "where can I park my bus"])
        park = tool(lambda: 1, name="park", examples=parking)
        agent = Agent([hours, park], db=":memory:", embeddings=None)
        """,
        "mislabelled.py",
    )
    confused = json.loads(run("intents", "mislabelled.py:agent", "--json").stdout)["confused"]
    assert ("park", ["where can I park my bus"]) in [(c["guess"], c["examples"]) for c in confused]
