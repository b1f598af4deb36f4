import pytest

from surefoot.grounding.questions import only_asks
from surefoot.text.language import load_language

LANGUAGES = [load_language("en"), load_language("zh")]


@pytest.mark.parametrize(
    "reply",
    [
        "Which order do you mean? Is it PO1001?",
        "Hello! How can I help you today?",
        "Hi, what is your order number?",
        "Would you like me to cancel it?",
        "您好！请问是哪个订单？",
        "需要我为您退款吗？",
    ],
)
def test_plain_questions_only_ask(reply):
    assert only_asks(reply, LANGUAGES)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Hello!",
        "It is in the diary. Anything else?",
        "It is in the diary, anything else?",
        "The table is yours?",
        "Did you know that I cancelled it?",
        "Is there anything else now that the table is yours?",
        "Are you glad the table is yours?",
        "Would you like your refund by card?",
        "Where shall I send the confirmation?",
        "Is $40 enough?",
        "Shall I tell you when a colleague will call?",
        "退款已经到账了您看到吗？",
        "¿Quiere algo más?",
        "Is uw bestelling inmiddels geannuleerd?",
    ],
)
def test_a_question_that_may_tell_or_presume_something_does_not_only_ask(reply):
    assert not only_asks(reply, LANGUAGES)
