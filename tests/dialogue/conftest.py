import pytest

from surefoot.testing import ScriptedModel
from tests.shop import Chat


@pytest.fixture
def planned(build, shop):
    """A chat with an agent whose tools have no examples, so that the model plans everything."""

    def planned(*answers, repeat=False, **options):
        model = ScriptedModel(answers, repeat=repeat)
        tools = [
            make(examples=[]) for make in (shop.lookup_tool, shop.refund_tool, shop.address_tool)
        ]
        return Chat(build(tools, model=model, **options)), model

    return planned
