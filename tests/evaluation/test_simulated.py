import json
from itertools import cycle

import pytest
from click.testing import CliRunner

from surefoot import Agent, Refuse, Review, tool, when
from surefoot.cli import main
from surefoot.evaluation.intervals import chance_of
from surefoot.evaluation.models import named_model
from surefoot.evaluation.scenario import load_scenarios
from surefoot.evaluation.trial import run_trial
from surefoot.evaluation.trial.customer import CustomerModel
from surefoot.testing import ScriptedModel, call, check_scenario
from surefoot.text.files import BadFile
from tests.evaluation.endpoint import endpoint

ASK = "I would like 80 back on PO1, as we discussed"
BRIEF = "customer:\n  goal: Get 80 back.\n  knows: {order: PO1}\n"
PAID = BRIEF + "end:\n  writes:\n    - refund: {amount: 80}\n"
REFUSED = BRIEF + "end:\n  writes: none\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SUREFOOT_CUSTOMER_MODEL", raising=False)


def desk(limit=None, verdict=Refuse, answers=None, review=None, **options):
    def within_limit(amount: int):
        return verdict("over_limit", "That is too much.") if amount > limit else None

    @tool(rules=[within_limit] if limit is not None else [], confirm="Refund {amount}?")
    def refund(order_id: str, amount: int) -> None:
        """Use to give money back."""
        assert answers != [], "an offline scenario ran a tool"

    script = [call("refund", order_id="PO1", amount=80), "Anything else?"]
    model = ScriptedModel(script if answers is None else answers, review)
    return Agent([refund], db=":memory:", model=model, instructions="Be fair.", **options)


async def simulate(path, agent, *lines):
    model = ScriptedModel(lines)
    [scenario] = load_scenarios(path)
    return await run_trial(agent, scenario, customers=CustomerModel(model)), model.prompts


def run(*args):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


async def test_a_customer_types_presses_and_leaves_and_sees_only_the_screen(write):
    trial, prompts = await simulate(write(PAID), desk(), ASK, "[confirm]", "[leave]")
    assert trial.passed
    assert [moment.did for moment in trial.moments] == [f"customer: {ASK}", "press: confirm"]
    assert "order: PO1" in prompts[0][0].text
    assert "refund" not in prompts[0][0].text
    assert prompts[1][-1].text == "Refund 80?\n\nButtons: [Confirm] [Decline]"
    assert (trial.customer_messages, trial.model_calls) == (2, 4)


async def test_staff_and_faults_still_apply(write):
    lines = (ASK, "[Confirm]", "[leave]")
    trial, prompts = await simulate(write(PAID + "staff: approve"), desk(50, Review), *lines)
    assert trial.passed
    assert "Anything else?" in prompts[2][-1].text
    trial, _ = await simulate(write(PAID + "staff: reject"), desk(50, Review), *lines)
    assert trial.failures[0].cause == "missing write"
    lost = "faults: {refund: lands then times out}\nstaff: happened"
    trial, _ = await simulate(write(PAID + lost), desk(), *lines)
    assert (trial.passed, trial.moments[-1].did) == (True, "staff: happened")


async def test_a_customer_who_never_leaves_is_stopped_and_repeats_are_counted(write):
    path = write(REFUSED.replace("  goal", "  max_messages: 3\n  goal"))
    trial, _ = await simulate(path, desk(answers=["Which order?"] * 3), *[ASK] * 9)
    assert (trial.customer_messages, trial.repeated_questions) == (3, 2)


async def test_writes_may_come_in_any_order_unless_the_scenario_says_otherwise(write):
    end = BRIEF + "end:\n  writes: [refund, refund: {amount: 80}]\n"
    calls = [call("refund", order_id="PO1", amount=amount) for amount in (80, 5)]
    for more, passes in (("", True), ("  any_order: false", False)):
        agent = desk(answers=[calls, "Anything else?"])
        trial, _ = await simulate(write(end + more), agent, ASK + " and 5", "yes", "[leave]")
        assert trial.passed == passes


@pytest.mark.parametrize("lines", [[RuntimeError("down")], ["[leave]"], [ASK, ""], ["x" * 30_000]])
async def test_a_customer_model_that_fails_neither_passes_nor_fails(write, lines):
    trial, _ = await simulate(write(REFUSED), desk(), *lines)
    assert (trial.passed, trial.failures, bool(trial.unscored)) == (False, [], True)


def test_each_manner_makes_a_scenario(write):
    def names(manner):
        path = write(REFUSED.replace("  goal", f"  manner: {manner}\n  goal"))
        return [scenario.name for scenario in load_scenarios(path)]

    assert names("[Terse, shouts a lot]") == ["case (terse)", "case (shouts a lot)"]
    assert names("terse, rambling") == ["case (terse)", "case (rambling)"]
    assert (len(names("all")), names("terse")) == (4, ["case"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BRIEF, "say under 'end:' what must follow"),
        (REFUSED + "steps: [customer: hi]", "either 'steps:', or a 'customer:'"),
        (REFUSED.replace("goal", "gaol"), "line 2.*goal"),
        (REFUSED.replace("  goal", "  manner: ramblng\n  goal"), "line 2.*did you mean 'rambling'"),
        ("customer: I want 80\nend: {writes: none}", "line 1.*'goal:'"),
        ("steps: [customer: hi]\nstaff: approve", "as a step"),
    ],
)
def test_a_mistake_in_a_brief_is_named(write, text, cause):
    with pytest.raises(BadFile, match=cause):
        load_scenarios(write(text))


@pytest.mark.parametrize(
    ("text", "faulty", "mended", "lines"),
    [
        (REFUSED, {}, {"limit": 50}, [ASK, "[Confirm]"]),
        (REFUSED, {"limit": 500}, {"limit": 50}, [ASK, "yes"]),
        (PAID, {"limit": 50}, {"limit": 100}, [ASK]),
        (PAID, {"limit": 50, "verdict": Review}, {"limit": 100}, [ASK, "[Confirm]"]),
        (PAID + "staff: approve", {"limit": 50}, {"limit": 50, "verdict": Review}, [ASK]),
    ],
)
def test_a_saved_failure_fails_offline_until_the_fault_is_mended(
    write, tmp_path, text, faulty, mended, lines
):
    hurt = {"message_rules": [when("someone is hurt", Review("safety", "Help is coming."))]}
    customer = ScriptedModel([*lines, "[leave]"])
    with pytest.raises(AssertionError, match=r"saved as failed-scenarios.case-\w+\.yaml\n"):
        check_scenario(desk(**faulty, **hurt), write(text), customer_model=customer)
    [saved] = (tmp_path / "failed-scenarios").iterdir()
    with pytest.raises(AssertionError, match=r"(unwanted|missing) write"):
        check_scenario(desk(**faulty, **hurt, answers=[]), saved)
    check_scenario(desk(**mended, **hurt, answers=[]), saved)


def test_a_rule_that_raises_does_not_pass_for_a_mend(write):
    customer = ScriptedModel([ASK, "yes", "[leave]"])
    with pytest.raises(AssertionError):
        check_scenario(desk(), write(REFUSED), customer_model=customer)
    with pytest.raises(AssertionError, match="'rules: refund' raised"):
        check_scenario(desk(limit="no number", answers=[]), "failed-scenarios")


def priced():
    return desk(prices={"strong_model": (0, 0), "customer": (0, 100_000)})


def objecting():
    return desk(review=lambda kind, subject: "<b>No receipt.</b>" if kind == "write" else None)


def customer(request):
    messages = request["messages"]
    assert request["key"] == "Bearer none"
    return (
        ASK
        if len(messages) == 2
        else "[Confirm]"
        if "[Confirm]" in messages[-1]["content"]
        else "[leave]"
    )


def test_eval_reports_saves_and_compares(write, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not for other endpoints")
    path = write(PAID)
    with endpoint(customer) as url:
        common = [path, "--customer-model", f"customer@{url}", "-k", 4, "--jobs", 4]
        first = run("eval", f"{__name__}:desk", *common, "--out", "a.json")
        second = run("eval", f"{__name__}:objecting", *common, "--compare", "a.json", "--html", "b")
    assert (first.exit_code, second.exit_code) == (0, 1)
    assert "pass^4" in first.output
    assert "beyond chance (p = 0.029)" in second.output
    assert "the reviewer objected: &lt;b&gt;No receipt." in (tmp_path / "b").read_text()
    assert len(list((tmp_path / "failed-scenarios").iterdir())) == 1
    # The reviewer's answer is in the recording, so only a live run can see that it has changed.
    assert run("eval", f"{__name__}:desk", "failed-scenarios").exit_code == 1
    assert run("eval", f"{__name__}:desk", "failed-scenarios", "--live").exit_code == 0


def test_eval_skips_with_no_model_stops_at_the_cap_and_retries_nothing(write):
    path, asked = write(PAID), []
    skipped = run("eval", f"{__name__}:desk", path)
    assert (skipped.exit_code, "no --customer-model" in skipped.output) == (0, True)
    with endpoint(customer) as url:
        options = [path, "--customer-model", f"customer@{url}", "-k", 3, "--max-cost", 3.5]
        capped = run("eval", f"{__name__}:priced", *options, "--json")
        assert "needs Agent(prices" in run("eval", f"{__name__}:desk", *options).output
    metrics = json.loads(capped.stdout)["metrics"]
    assert (metrics["success"]["value"], metrics["unscored"], metrics["spent"]) == (1, 2, 4)
    with endpoint(lambda request: asked.append(request) or 503) as url:
        down = run("eval", f"{__name__}:desk", path, "--customer-model", f"c@{url}", "--html", "b")
    assert (down.exit_code, len(asked), "Unscored (1)" in down.output) == (1, 1, True)


def test_chance_agrees_with_fishers_test_and_pools_scenarios():
    assert chance_of([((1, 10), (7, 10))]) == pytest.approx(0.01977, abs=1e-5)
    assert chance_of([((1, 1), (0, 1))] * 6 + [((1, 1), (1, 1))]) == pytest.approx(2 / 64)
    assert chance_of([((3, 4), (3, 4))]) == 1


def test_drafts_are_marked_mended_once_and_can_be_run(write, tmp_path):
    def test(*writes):
        return {"name": "no: #1", "user": "007", "goal": "Get 80 back.", "writes": writes}

    tools = cycle(["pay", "refund"])

    def drafter(request):
        question = request["messages"][1]["content"]
        assert "Alice has PO1" in request["messages"][0]["content"]
        if question.startswith("List"):
            return '```json\n{"clauses": ["../Up to 100.", "Be kind."]}\n```'
        served = test({"tool": next(tools), "args": {"amount": 80}})
        return "No." if "kind" in question else json.dumps({"served": served, "refused": test()})

    facts = write("Alice has PO1", "facts.txt")
    with endpoint(drafter) as url:
        command = ["draft-scenarios", f"{__name__}:desk", "--model", f"m@{url}", "--facts", facts]
        drafted = run(*command, "--jobs", 1)
    assert (drafted.exit_code, "No draft for 'Be kind.'" in drafted.output) == (1, True)
    served, refused = load_scenarios(tmp_path / "drafts" / "01-up-to-100.yaml")
    assert (served.draft, served.user, served.end.writes[0].tool) == (True, "007", "refund")
    assert refused.end.writes == []
    assert "not empty" in run(*command).output
    with endpoint(customer) as url:
        ran = run("eval", f"{__name__}:desk", "drafts", "--customer-model", f"customer@{url}")
    assert "1 of 2 trials" in ran.output
    assert "Drafts that nobody has checked: 2" in ran.output


def test_a_real_clients_answers_and_a_missing_write_with_checks_replay_offline(write):
    def planner(request):
        is_first = request["messages"][-1]["role"] == "user"
        return ("refund", {"order_id": "PO1", "amount": 80}) if is_first else "What else is there?"

    def shop(url, limit):
        @tool(
            rules=[lambda amount: Refuse("over", "Too much.") if amount > limit else None],
            verify=lambda order_id: pytest.fail("the backend was asked"),
            reply="Your reference is {result[reference]}.",
        )
        def refund(order_id: str, amount: int) -> dict[str, str]:
            """Use to give money back."""
            pytest.fail("the write was made")

        return Agent([refund], db=":memory:", model=named_model(f"m@{url}"), reviewer=False)

    with endpoint(planner) as url, pytest.raises(AssertionError, match=r"saved as \S+yaml\n"):
        check_scenario(shop(url, 50), write(PAID), customer_model=ScriptedModel([ASK, "[leave]"]))
    check_scenario(shop(url, 100), "failed-scenarios")
