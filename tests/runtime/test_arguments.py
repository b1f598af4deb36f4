from datetime import timedelta

import pytest

from surefoot import Agent, InputTooLarge, Review, SurefootError, tool
from surefoot.testing import ScriptedModel, call


@pytest.mark.parametrize(
    ("method", "arguments", "error", "words"),
    [
        ("state", {"session": ""}, SurefootError, "session must be a non-empty string"),
        ("state", {"session": 7}, SurefootError, "session must be a non-empty string"),
        ("state", {"session": b"s"}, SurefootError, "session must be a non-empty string"),
        ("state", {"session": "a\n\x00"}, SurefootError, "session must be .* no NUL"),
        ("state", {"session": "a\ud800"}, SurefootError, "session must be .* lone surrogate"),
        ("state", {"session": "a" * 257}, InputTooLarge, "session has 257 characters"),
        ("inbox", {"after": "a" * 257}, InputTooLarge, "after has 257 characters"),
        ("inbox", {"user_id": ""}, SurefootError, "user_id must be a non-empty string"),
        ("inbox", {"limit": "5"}, SurefootError, "limit must be a whole number, at least 1"),
        ("sessions", {"offset": 2**31}, SurefootError, "offset must be a whole number"),
        ("sessions", {"outcome": "won"}, SurefootError, "outcome must be one of written"),
        ("report", {"since": "2027-01-01"}, SurefootError, "since must be a datetime"),
        ("report", {"since": timedelta.max}, SurefootError, "since is out of range"),
        ("purge", {"older_than": timedelta(-1)}, SurefootError, "not negative"),
    ],
)
async def test_a_bad_argument_is_refused_by_name(agent, method, arguments, error, words):
    for args, kwargs in [((), arguments)] + [(arguments.values(), {})] * (method == "state"):
        with pytest.raises(error, match=words):
            await getattr(agent, method)(*args, **kwargs)


async def test_a_write_that_needs_no_consent_can_wait_for_review_in_two_sessions(tmp_path):
    def checked_by_staff(order_id):
        return Review("by_hand", "A colleague checks this.")

    @tool(needs_consent=False, rules=[checked_by_staff], reply="Flagged.")
    def flag(order_id: str) -> None:
        """Use to flag an order."""

    model = ScriptedModel([call("flag", order_id="PO1001")], repeat=True)
    async with Agent([flag], db=tmp_path / "desk.db", model=model) as agent:
        for session in "ab":
            await agent.send(session, "flag PO1001", user_id="u")
        assert [case.kind for case in await agent.inbox()] == ["review", "review"]
