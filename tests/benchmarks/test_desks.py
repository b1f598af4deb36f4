"""The desks' benchmark can tell a right conversation from a wrong one."""

from benchmarks.desks import run

SCRIPT = {
    "desk": "bank",
    "opens": "send £30 to Alex",
    "answers": {"account": "savings"},
    "agrees": "yes",
}
WANTS = {"tool": "transfer", "recipient": "Alex", "amount": 30, "account": "savings"}


def test_the_halves_share_no_conversation():
    halves = [{script["opens"] for script in run.load(half)} for half in ("tune", "report")]
    assert (len(halves[0]), len(halves[1]), len(halves[0] | halves[1])) == (50, 50, 100)


async def test_a_confirmation_that_differs_from_the_label_is_wrong(monkeypatch):
    monkeypatch.setattr(run, "DESKS", {"bank": run.DESKS["bank"]})
    scripts = [SCRIPT | {"wants": wants} for wants in (WANTS, WANTS | {"amount": 31}, None)]
    report = await run.measure(scripts)
    assert (report["finished"], report["wrong"]) == (1, 1)
