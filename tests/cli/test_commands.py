import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from surefoot.cli import main
from surefoot.demo.shop import Shop


def invoke(*arguments, lines=None):
    return CliRunner().invoke(main, arguments, lines, catch_exceptions=False)


@pytest.fixture
def run(db):
    """Runs a command on the demo's database, where a request for 500 waits in session `s`."""

    def run(command, *arguments, lines=None, status=0):
        result = invoke(command, f"demo:{db}", *arguments, lines=lines)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    lines = "I want 500 in compensation for PO1001\nyes\n\x1b[31m[bold]thanks\n"
    invoke("demo", "--db", db, "--session", "s", lines=lines)
    return run


def test_staff_review_from_the_inbox(run):
    (case,) = run("inbox", "--json")
    assert case["id"] in run("inbox")
    assert "--approve or --reject" in run("review", "s", case["id"], status=2)
    assert "I have paid you 500" in run("review", "s", case["id"], "--approve")
    assert "is not pending" in run("review", "s", case["id"], "--reject", status=1)
    assert "is not pending" in run("settle", "s", case["id"], "--happened", status=1)
    assert run("inbox") == "Nothing waits for staff.\n"


def test_staff_claim_a_case_change_its_terms_and_read_the_books(run):
    case = run("inbox", "--search", "po1001", "--kind", "review", "--json")[0]["id"]
    assert "累计赔偿" in run("case", case, "--language", "zh")
    assert run("claim", "s", case, "--by", "kim", "--json")["owner"] == "kim"
    assert "kim has claimed" in run("review", "s", case, "--reject", "--by", "lee", status=1)
    assert "kim" in run("inbox", "--owner", "kim")
    lower = ["--approve", "--arg", "amount=150", "--reason", "Scratched.", "--by", "kim"]
    assert "Pay you 150" in run("review", "s", case, *lower)
    run("chat", "--session", "s", lines="yes\ncancel order PO1003")
    assert "approved on other terms by kim" in run("case", case)
    assert re.search(r"amount: 150\) +done +kim", run("writes", "--since", "1h"))
    assert "is not like" in run("writes", "--since", "soon", status=2)
    assert re.search(r"already_shipped +1", run("report", "--since", "2020-01-01"))
    assert "refused already_shipped" in run("sessions", "--reason", "not_shipped")
    assert "refusal already_shipped by not_shipped" in run("show", "s")
    assert re.search(r"intent +None +compensate", run("show", "s", "--step", "1"))


def test_a_handoff_by_chat_reply_and_hand_back(run):
    assert run("chat", "--session", "s", "--json", lines="a person please")["status"] == "escalated"
    run("reply", "s", "Kim here.")
    assert "back with the assistant" in run("hand-back", "s")
    messages = run("show", "s", "--json")["messages"]
    assert [m["text"] for m in messages if m["role"] == "staff"] == ["Kim here."]


def test_staff_take_over_ask_for_a_suggestion_and_move_a_switch(run):
    assert run("take-over", "s", "--by", "kim") == "Done.\n"
    run("chat", "--session", "s", lines="I want 20 in compensation for PO1001")
    assert "It would call compensate" in run("suggest", "s")
    assert "there is no tool" in run("disable", "compensat", status=1)
    run("disable", "compensate", "--message", "Not today.", "--by", "kim")
    assert run("suggest", "s", "--json")["text"] == "Not today."
    assert run("enable", "compensate", "--by", "lee", "--json")["enabled"]
    assert re.search(r"(?s)compensate +on .* lee.*compensate +off .* kim", run("switches"))


def test_show_prints_a_customers_text_as_text(run):
    shown = run("show", "s")
    assert "\ufffd[31m[bold]thanks" in shown
    assert "over_limit" in shown
    assert "\x1b" not in shown


def test_sessions_are_listed_swept_and_forgotten(run):
    assert [s["id"] for s in run("sessions", "--user", "alice", "--json")] == ["s"]
    assert run("sweep", "--json")["finished"] == 0
    assert run("purge", "--days", "0", "--json") == {"forgotten": 0}
    assert run("forget", "--user", "alice", "--json") == {"forgotten": 1}
    assert run("forget", "s", status=1) == "Error: there is no session 's'\n"


def test_audit_reports_edited_evidence(run, db):
    run("chat", "--session", "s", lines="where is PO1002")
    assert "whole" in run("audit")
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("UPDATE surefoot_evidence SET record = replace(record, '1299', '1')")
    assert run("audit", "--json", status=1) == [{"session": "s", "fault": "record 1 was edited"}]


def test_replay_sets_the_exit_status_and_fork_tries_another_value(run, db):
    run("chat", "--session", "t", lines="cancel PO1004\nyes")
    assert "Replayed 2, of which 0 diverged" in run("replay")
    diff = run("replay", "--fresh-rule", "not_shipped", status=1)
    assert "t differs at step 4 (safety_check)" in diff
    assert "+reason: cancelled" in diff
    assert "I have paid you 20" in run("fork", "s", "1", "--slot", "amount=20")
    assert "No model was asked" in run("drift", "s")


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("nonsense", "module:name"),
        ("no_such_module:agent", "No module named"),
        ("json:dumps", "not an Agent"),
        ("elsewhere/json.py:dumps", "there is no file"),
        ("demo", "as in demo:shop.db"),
        ("demo:missing.db", "there is no file"),
    ],
)
def test_a_wrong_target_is_a_one_line_error(target, cause):
    result = invoke("inbox", target)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert cause in result.output


def test_init_writes_an_agent_whose_test_passes_and_overwrites_nothing(tmp_path):
    assert invoke("init", str(tmp_path)).exit_code == 0
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "3 passed, 1 skipped" in tested.stdout
    assert "no model was given to play the customer" in tested.stdout
    assert "would be overwritten" in invoke("init", str(tmp_path)).output


def test_the_backend_completes_and_notifies_from_a_terminal(tmp_path):
    (file := tmp_path / "bank_desk.py").write_text(f"""
from surefoot import Accepted, Agent, tool

@tool(examples=["refund an invoice"], reply="Refunded {{invoice_id}}.")
def refund(invoice_id: str): return Accepted("re_1")

agent = Agent([refund], db={str(tmp_path / "desk.db")!r}, embeddings=None)
""")
    target, who = f"{file}:agent", ["--user", "u1"]
    chat = ["chat", target, *who, "--session", "s", "--context", "invoice_id=A1"]
    assert "under way" in CliRunner().invoke(main, chat, "refund this invoice\nyes\n").output
    assert invoke("complete", target, "re_1").exit_code == 2
    assert "No session waits" in invoke("complete", target, "re_2", "--ok").output
    assert invoke("complete", target, "re_1", "--ok").output == "Refunded A1.\n"
    assert invoke("notify", target, "s", "Hello", *who).output == "Hello\n"


def test_help_loads_no_heavy_library():
    code = "import sys, surefoot.cli; print({'langgraph', 'pydantic', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", sorted(main.commands.keys() - {"eval", "intents", "judge"}))
def test_the_manual_has_every_flag(name):
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = " ".join(page.read_text(encoding="utf-8") for page in pages)
    names = {flag for p in main.commands[name].params for flag in p.opts + p.secondary_opts}
    assert {flag for flag in names if flag.startswith("--")} <= set(re.findall(r"--[\w-]+", manual))


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["purge", "demo:x.db", "--days", "nan"], "must be from 0 to 36500"),
        (["demo", "--web", "--json"], "not for --web"),
    ],
)
def test_a_senseless_flag_is_refused(args, error):
    result = CliRunner().invoke(main, args)
    assert (result.exit_code, error in result.stderr) == (2, True)


def test_show_prints_what_a_tool_raised(run, monkeypatch):
    def down(*args):
        raise ConnectionError("the shop is \x1b[31mdown")

    monkeypatch.setattr(Shop, "order", down)
    run("chat", "--session", "broken", lines="where is PO1002\n")
    shown = run("show", "broken")
    assert "raised ConnectionError: the shop is" in shown
    assert "\x1b" not in shown
