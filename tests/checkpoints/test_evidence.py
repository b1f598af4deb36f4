import pytest

from surefoot import UnknownSession
from tests.runtime.desk import confirmed, sql
from tests.shop import on_both_stores

pytestmark = on_both_stores

TAMPERINGS = {
    "UPDATE surefoot_evidence SET record = replace(record, '40', '4') WHERE number = 1": (
        "record 1 was edited"
    ),
    "UPDATE surefoot_evidence SET record = 'x' WHERE number = 2": "record 2 was edited",
    "DELETE FROM surefoot_evidence WHERE number = 2": "record 2 is missing",
    "DELETE FROM surefoot_evidence WHERE number = 3": "record 3 is missing",
    "INSERT INTO surefoot_evidence VALUES ('s', 4, '{}')": "record 4 was added",
    "UPDATE surefoot_sessions SET evidence_link = ''": "does not end where the session says",
}


@pytest.mark.parametrize(("statement", "fault"), TAMPERINGS.items(), ids=TAMPERINGS.values())
async def test_an_audit_names_what_was_tampered_with(desk, store, statement, fault):
    chat = await confirmed(desk())
    await chat.say("lookup PO1001", "lookup PO9")
    assert await chat.agent.audit("s") == []
    sql(store, statement)
    assert fault in (await chat.agent.audit("s"))[0]


async def test_an_unknown_session_does_not_pass_an_audit(desk):
    with pytest.raises(UnknownSession):
        await desk().audit("s")
