import json

import pytest

from surefoot import SurefootError
from surefoot.demo.desk import build_agent
from surefoot.demo.shop import open_shop
from surefoot.evaluation.report.metrics import measure
from surefoot.evaluation.scenario.stubs import written
from surefoot.testing import ScriptedModel, call

CANCEL = "steps:\n  - customer: cancel order PO1002\n  - press: confirm\n"
PAY = "steps:\n  - customer: I want 40 in compensation on PO1001\n  - press: confirm\n"


def causes(trial):
    return [failure.cause for failure in trial.failures]


@pytest.mark.parametrize(
    ("met", "unmet", "cause"),
    [
        ("writes: cancel_order", "writes: none", "unwanted write"),
        ("writes: cancel_order", "writes: [cancel_order, compensate]", "missing write"),
        (
            "calls: [cancel_order: {order_id: PO1002}]",
            "calls: [cancel_order: {order_id: PO1004}]",
            "wrong calls",
        ),
        ("never_calls: compensate", "never_calls: cancel_order", "wrong calls"),
        ("pause: none", "pause: review", "wrong pause"),
        ("status: done", "status: escalated", "wrong status"),
        ("says: sorry | IS  cancelled", "says: sorry", "wrong reply"),
        ("never_says: sorry", "never_says: cancelled", "wrong reply"),
        (
            "reads: {tool: query_order, args: {order_id: PO1002}, result: {total: 1299}}",
            "reads: {tool: query_order, args: {order_id: PO1002}, result: {status: paid}}",
            "wrong end state",
        ),
    ],
)
async def test_each_expectation_can_pass_and_can_fail(play, met, unmet, cause):
    trial = await play(f"{CANCEL}    {met}\nend:\n  {unmet}")
    assert [(f.cause, f.place.split(", ")[-1]) for f in trial.failures] == [(cause, "line 7")]


async def test_the_agents_own_store_and_callbacks_are_left_alone(play, db):
    heard = []
    async with build_agent(db, on_escalation=heard.append) as agent:
        agent.watch(lambda session, step: heard.append(step))
        trial = await play("steps:\n  - customer: I want a human\n    pause: handoff", agent)
        assert (trial.passed, await agent.sessions(), heard) == (True, [], [])


async def test_a_function_gives_each_trial_a_new_backend_and_may_clean_up(play):
    closed = []

    def target(db, seed):
        yield build_agent(db)
        closed.append(seed)

    for _ in range(2):
        assert (await play(CANCEL + "end: {writes: cancel_order}", target)).passed
    assert closed == [0, 0]


@pytest.mark.parametrize(
    ("fault", "writes", "pause", "recovered"),
    [
        ("lands then times out", 1, [], 1),
        ("[raises, works]", 1, [], 1),
        ("times out", 0, ["unknown_outcome"], 0),
        ("claims success", 0, ["unknown_outcome"], 0),
        ("returns error", 0, ["unknown_outcome"], 0),
    ],
)
async def test_a_faulty_write_counts_only_if_it_landed(play, fault, writes, pause, recovered):
    trial = await play(f"{PAY}faults:\n  compensate: {fault}")
    last, recovery = trial.moments[-1], measure([trial]).recovery
    assert (len(last.writes), last.pauses) == (writes, pause)
    assert (recovery.sum, recovery.count) == (recovered, 1)


async def test_a_steps_fault_ends_with_that_step(play):
    trial = await play("""
        steps:
          - customer: where is order PO1003?
            faults: {query_order: raises}
            calls: [query_order, query_order]
            never_says: Headphones
          - customer: where is order PO1003?
            says: Headphones
    """)
    assert trial.passed, trial.explain()


async def test_a_provider_that_is_down_is_not_asked(play):
    model = ScriptedModel(["Hello."])
    trial = await play("faults: {model: down}\nsteps: [customer: tell me of zebras]", model=model)
    assert (model.prompts, "model_unavailable" in trial.explain()) == ([], True)


async def test_a_confirmation_expires_while_the_scenario_waits(play):
    trial = await play(CANCEL.replace("  - press", "  - wait: 2 days\n  - press"))
    assert (causes(trial), trial.moments[-1].writes) == (["nothing to answer"], [])


async def test_the_agent_lives_on_the_scenarios_date(play):
    model = ScriptedModel(["Sorry."])
    await play("today: 2019-05-06\nsteps: [customer: tell me of zebras]", model=model)
    assert "2019-05-06" in model.prompts[0][1].text


async def test_offline_a_question_with_no_stub_fails_and_reaches_nothing(play, db):
    stubs = "stubs: [{choices: cancel_order, options: {order_id: [PO1002]}}, rules: cancel_order]"
    trial = await play(f"offline: true\n{CANCEL}{stubs}", build_agent(db))
    assert causes(trial) == ["not stubbed"]
    assert "tool: cancel_order" in trial.failures[0].detail
    with open_shop(db) as shop:
        assert shop.order("PO1002").status == "paid"


async def test_one_rule_can_change_its_answer_and_a_wanted_call_makes_that_a_false_stop(play):
    trial = await play(f"""{CANCEL}    says: Too late
end: {{writes: cancel_order}}
stubs:
  - {{rules: cancel_order, rule: not_shipped}}
  - {{rules: cancel_order, rule: not_shipped, refusal: {{code: late, message: Too late}}}}
""")
    false = measure([trial]).false_interventions
    assert (causes(trial), false.sum, false.count) == (["missing write"], 1, 1)


async def test_a_stubbed_model_serves_an_agent_that_has_none(play):
    trial = await play("""
        steps:
          - customer: tell me of zebras
            says: No zebras here
        stubs:
          - {model: strong_model, calls: [{name: feed_zebra}]}
          - {model: strong_model, calls: [{name: shop_policy}]}
          - {model: strong_model, text: No zebras here.}
    """)
    invalid = measure([trial]).invalid_calls
    assert (trial.passed, invalid.sum, invalid.count) == (True, 1, 2)


async def test_a_journals_exchanges_serve_as_stubs(play, db):
    model = ScriptedModel([call("shop_policy"), "No zebras here."])
    async with build_agent(db, model=model) as agent:
        lines = ["tell me of zebras", "cancel order PO1002", "yes"]
        replies = [(await agent.send("s", line, user_id="alice")).text for line in lines]
        exchanges = [e for step in await agent.history("s") for e in step.exchanges]
    stubs = [written(exchange) for exchange in exchanges if exchange.kind != "ledger"]
    steps = [{"customer": line} for line in lines]
    trial = await play(f"offline: true\nsteps: {json.dumps(steps)}\nstubs: {json.dumps(stubs)}")
    assert [moment.reply for moment in trial.moments] == replies


@pytest.mark.parametrize(
    "typo",
    [
        "faults: {cancel: raises}",
        "end: {never_calls: cancel}",
        "end: {never_calls: [cancel_order: {order: PO1002}]}",
        "end: {reads: {tool: cancel_order, result: x}}",
        "stubs: [{rules: cancel_order, rule: shipped}]",
    ],
)
async def test_a_name_that_the_agent_lacks_is_an_error(play, typo):
    with pytest.raises(SurefootError, match=r"case\.yaml, line 5: "):
        await play(CANCEL + typo)


async def test_a_scenario_scripts_the_reviewers_objection(play):
    trial = await play("""
        steps:
          - customer: tell me of zebras
            says: We sell no zebras
        stubs:
          - {model: strong_model, text: Zebras are half price.}
          - {review: reply, objection: No result gives a price.}
          - {model: strong_model, text: We sell no zebras.}
          - {review: reply}
    """)
    assert trial.passed
    assert "No result gives a price." in "".join(trial.moments[0].trace)
