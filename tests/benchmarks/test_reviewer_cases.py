from benchmarks.reviewer import texts, writes
from surefoot.testing import ScriptedModel, call


async def test_a_recorded_write_reaches_the_reviewer(shared_data):
    cases = list(writes.cases(shared_data, set_aside=True))
    assert [sum(case.is_right == side for case in cases) for side in (True, False)] == [40, 40]
    opinion = await writes.judge(cases[0], ScriptedModel([], lambda kind, subject: subject))
    assert opinion.reason.startswith(cases[0].write.name)


async def test_the_reviewer_decides_a_reply_that_code_is_unsure_of():
    cases = [case for case in texts.replies() if case[1] == "true"][:4]
    for review, is_shown in [(None, True), (lambda kind, subject: "No.", False)]:
        reviewer = ScriptedModel([], review)
        assert [await texts.is_shown(*case, reviewer) for case in cases] == [is_shown] * 4


async def test_a_refusal_that_passes_the_veto_rests_on_the_models(shared_data):
    row = texts.refusals(shared_data)[0]
    for review, runs in [(None, True), (lambda kind, subject: "No.", False)]:
        planner = ScriptedModel([call("carry_out", details=row["proposed"]), "Anything else?"])
        assert await texts.runs_write(row, planner, ScriptedModel([], review)) == runs
