from langgraph.checkpoint.conformance import checkpointer_test, validate

from surefoot.checkpoints.connect import connect
from surefoot.checkpoints.saver import Saver
from tests.runtime.desk import confirmed, sql
from tests.shop import on_both_stores

pytestmark = on_both_stores


async def test_the_saver_passes_langgraphs_conformance_suite(store):
    db = connect(store)

    @checkpointer_test(name="surefoot")
    async def saver():
        yield Saver(db)

    try:
        report = await validate(saver)
    finally:
        db.close()
    assert report.passed_all_base(), report.to_dict()
    assert report.passed_all(), report.to_dict()


async def test_a_session_keeps_one_checkpoint_of_readable_json(desk, store):
    await confirmed(desk(), "refund 500 PO1001")
    ((checkpoint,),) = sql(store, "SELECT checkpoint FROM surefoot_checkpoints")
    assert '"status":"escalated"' in checkpoint
