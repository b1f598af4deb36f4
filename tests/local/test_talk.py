import shutil
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.dialogue.table import REMARKS
from surefoot.errors import DefinitionError
from surefoot.text.acts import check_pack, read_act, read_cues
from surefoot.text.language import load_language
from surefoot.text.writing import detect_language

EN, ZH = load_language("en"), load_language("zh")

ACTS = {
    "greet": "hi|Hello there!|good morning|你好|您好，在嗎？|ｈｅｙ",
    "thanks": "thanks!|ok great, thank you so much|好的，谢谢你|多謝",
    "goodbye": "bye|thanks, that's all|no, nothing else|再见|没有了，谢谢",
    "help": "what can you do?|hi, can you help me|help|你能做什么？|你都会啥",
    "cancel": "never mind|cancel|ugh, just forget it|算了|算了，不用了|取消吧",
    "restart": "start over|can we start again please|重新开始|咱们从头再来吧",
    "why": "why do you need that?|why the hell do you need my address|为什么要问这个|要订单号干嘛",
    "repeat": "say that again|sorry, could you repeat that?|再说一遍|你剛才說什麼",
    "person": "human|agent please|I want a person|This is useless. Let me talk to a real human!"
    "|you are not helping get me a manager|I don't want a bot, I want a human"
    "|can I speak to someone if possible|My parcel is lost. Agent!|stupid bot, human, now"
    "|转人工|你根本听不懂，给我转人工客服|我要找真人|能不能轉人工|什么破机器人，人工！",
    None: "hi, where is my order|cancel my order|cancel it|取消订单|算了，退款吧|ok|please||PO1001"
    "|thanks, and refund PO1002|why is my order late|help me change my address|不用退款了改地址"
    "|I don't need a human|I don't want to talk to a person|the agent said it had shipped"
    "|if it isn't here by Friday, I want to speak to a manager|are you a person who likes tea"
    "|I need a person to sign for it|I want the manager discount|send it to Ann, manager, 5 Elm Rd"
    "|不用转人工|如果还不行就转人工|人工客服说已经发货了|我要人工智能的书|昨天找人工问过了",
}


@pytest.mark.parametrize(
    ("text", "act"), [(text, act) for act, texts in ACTS.items() for text in texts.split("|")]
)
def test_an_act_is_the_whole_message_or_a_clear_wish_for_a_person(text, act):
    assert read_act(text, [EN, ZH]) == act


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("12 Will Street, Leeds", ""),
        ("the box was too small", ""),
        ("the lid is what broke", ""),
        ("上海市南京路88号", ""),
        ("这个月的", ""),
        ("ok so where is PO1001", "question"),
        ("can you cancel that order", "question request refers_back"),
        ("please refund PO1002 as well", "request adds"),
        ("never mind that, I want a refund instead", "request replaces"),
        ("sorry, I don't know", "shrugs"),
        ("I don't know the street number", ""),
        ("???", "question shrugs"),
        ("huh", "shrugs"),
        ("這個訂單到哪了", "question refers_back points"),
        ("发货了吗", "question"),
        ("另外帮我查那单", "request refers_back adds"),
        ("算了，改成30", "replaces"),
        ("我也不知道啊", "shrugs"),
    ],
)
def test_cues_follow_the_shape_of_a_message(text, cues):
    found = asdict(read_cues(text, [EN, ZH]))
    assert {cue for cue, present in found.items() if present} == set(cues.split())


@pytest.mark.parametrize(
    "text",
    [
        "40",
        "PO1001",
        "po 1001",
        "ＰＯ１００１",
        "me@you.com",
        "👍",
        "OK",
        "",
        "$1,200.50",
        "Li Lei",
    ],
)
def test_a_message_without_a_sentence_keeps_the_language(text):
    assert detect_language(text, [EN, ZH]) is EN
    assert detect_language(text, [ZH, EN]) is ZH


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("我的 iPhone 15 Pro Max 到哪了", ZH),
        ("幫我查PO1001", ZH),
        ("我想退 The Lord of the Rings", ZH),
        ("确认", ZH),
        ("PO1004地址改成武汉市洪山区珞喻路10号", ZH),
        ("咖啡机漏水", ZH),
        ("where is my order", EN),
        ("send it to 北京市朝阳区建国路88号幸福小区3单元", EN),
        ("ｒｅｆｕｎｄ please", EN),
    ],
)
def test_the_sentence_decides_and_not_the_names_in_it(text, language):
    assert detect_language(text, [EN, ZH]) is language
    assert detect_language(text, [ZH, EN]) is language


def test_a_bare_address_keeps_the_language():
    assert detect_language("北京市朝阳区建国路88号3单元", [EN, ZH]) is EN
    assert detect_language("12 Baker Street, Flat A", [ZH, EN]) is ZH


def test_two_languages_of_one_script_are_told_apart(tmp_path):
    (tmp_path / "writing.toml").write_text(
        'script = ["LATIN"]\ncommon = "a el la mi no dónde está quiero pedido"', encoding="utf-8"
    )
    spanish = load_language(tmp_path)
    assert detect_language("¿Dónde está mi pedido PO1001?", [EN, ZH, spanish]) is spanish
    assert detect_language("I want a refund", [spanish, EN, ZH]) is EN
    assert detect_language("no", [spanish, EN]) is spanish


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_an_order_number_is_never_small_talk(text):
    assert read_act(f"{text} PO1001", [EN, ZH]) in (None, "person")
    assert not read_cues(f"{text} PO1001", [EN, ZH]).shrugs
    assert detect_language(text, [EN]) is EN


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("talk", "restart = [", "reboot = [", "reboot"),
        ("talk", 'adds = ["', 'adds = ["(', "unbalanced"),
        ("writing", "們们", "們", "not a pair"),
    ],
)
def test_a_mistake_in_a_pack_is_named(tmp_path, name, old, new, cause):
    file = shutil.copytree(ZH.folder, tmp_path / "xx") / f"{name}.toml"
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(DefinitionError, match=cause):
        check_pack(load_language(file.parent), REMARKS)
