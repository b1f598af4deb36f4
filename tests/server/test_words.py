"""The console's own words."""

import re
from pathlib import Path

import surefoot.server

CONSOLE = Path(surefoot.server.__file__).with_name("console")
# Any quoted text that starts with a capital is for people, but for these.
FOR_BROWSERS = {"Content-Type", "POST", "Enter", "UTC", "M0 0L8 4L0 8z", "SHA-256"}
FOR_BROWSERS |= {"DOMContentLoaded", "Escape"}


def test_each_english_phrase_has_its_chinese_and_none_is_left_over():
    texts = {path.name: path.read_text("utf-8") for path in CONSOLE.iterdir()}
    chinese = dict(re.findall(r'^  "(.+?)": "(.+)",$', texts.pop("chinese.js"), re.M))
    pages = re.sub(
        r"(?m)^ *(//|/?\*).*",
        "",
        "\n".join(texts[n] for n in texts if n[-3:] not in ("css", "svg")),
    )
    quoted = {*re.findall(r'"([^"\n]*)"', pages), *re.findall(r"data-say>([^<]+)<", pages)}
    phrases = {text for text in quoted if re.match(r"[A-Z]|\{\} ", text)}
    assert (phrases - FOR_BROWSERS - chinese.keys(), chinese.keys() - quoted) == (set(), set())
    assert [key for key, text in chinese.items() if key.count("{}") != text.count("{}")] == []
