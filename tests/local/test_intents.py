import logging
import os
import socket
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.embeddings import Embeddings

from surefoot import Agent, tool
from surefoot.errors import DefinitionError
from surefoot.local.intents import cholesky, download
from surefoot.local.intents.encoder import default_encoder
from surefoot.local.intents.model import IntentModel
from surefoot.text.language import load_language

LANGUAGES = [load_language("en"), load_language("zh")]
REFUND = {"refund": ["I want my money back", "it arrived broken, refund me"]}
THREE = {
    "track": ["where is my order", "has my parcel shipped", "我的订单到哪了", "查一下物流"],
    "move": ["change my address", "send it somewhere else", "修改收货地址", "地址写错了"],
    "refund": ["I want my money back", "refund me", "我要退款", "东西坏了，赔钱"],
}
DEMO = tomllib.loads((files("surefoot.demo") / "phrases.toml").read_text(encoding="utf-8"))


def intents(examples, text, embeddings="default"):
    model = IntentModel(examples, LANGUAGES, embeddings)
    return [reading.intent for reading in model.read(text, 0.5)]


def run_python(code, **environment):
    opening = (
        "from surefoot.local.intents.model import IntentModel\n"
        "from surefoot.text.language import load_language\n"
        f"def model(): return IntentModel({REFUND!r}, [load_language('en')])\n"
    )
    command = [sys.executable, "-c", opening + code]
    return subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    )


@pytest.fixture
def encoder():
    if default_encoder() is None:
        pytest.skip("the embedding model is off or can't be downloaded")


@pytest.mark.parametrize("embeddings", ["default", None])
@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("PO1001 came broken, refund 40 please", "refund"),
        ("refund 40 on PO1001", "refund"),
        ("refund", "refund"),
        ("ＰＯ１００１退款", "refund"),
        ("what's the weather", None),
        ("yes", None),
        ("PO1001", None),
        ("it's PO1001, thanks", None),
        ("5 Main Street", None),
        ("", None),
    ],
)
def test_two_examples_are_enough(text, intent, embeddings):
    assert intents(REFUND, text, embeddings) == [intent]


@pytest.mark.usefixtures("encoder")
@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("where is PO1001", "track"),
        ("when does the package get here", "track"),
        ("please update the delivery adress", "move"),
        ("can you pay me back", "refund"),
        ("包裹现在在哪里", "track"),
        ("帮我换个地址", "move"),
        ("把钱还给我", "refund"),
        ("who wrote Hamlet", None),
        ("周末去爬山吗", None),
    ],
)
def test_three_tools_are_told_apart_in_other_words(text, intent):
    assert intents(THREE, text) == [intent]


@pytest.mark.usefixtures("encoder")
@pytest.mark.parametrize(
    "parts",
    [
        {
            "refund 40 on PO1001 ": "compensate",
            "and change the address of PO1002": "change_address",
        },
        {"refund 40 on PO1001 ": "compensate", "and refund 20 on PO1002": "compensate"},
        {"refund 40 on PO1001 ": "compensate", "and 20 on PO1002": "compensate"},
        {"send PO1002 to 5 Elm Road, Bath ": "change_address", "and refund $1,200": "compensate"},
        {"取消PO1001，": "cancel_order", "顺便查一下PO1002": "query_order"},
        {"PO1001退40，": "compensate", "PO1002退20": "compensate"},
        {"PO1001 came broken, refund 40 please": "compensate"},
        {"my order is late, cancel it": "cancel_order"},
        {"it hasn't arrived and I want a refund": "compensate"},
        {"cancel PO1001, sorry, I mean cancel PO1002": "cancel_order"},
        {"if I cancel my order, is there a fee?": "shop_policy"},
        {"I do not want to cancel, just change the address": "change_address"},
        {"no need to refund PO1003, just tell me where it is": "query_order"},
        {"PO1003 rattles, I want 15 back": "compensate"},
        {"PO1003 cancel,": "cancel_order", " and refund 15 on PO1001": "compensate"},
    ],
    ids="".join,
)
def test_each_request_gets_its_own_part_of_the_message(parts):
    readings = IntentModel(DEMO, LANGUAGES).read("".join(parts), 0.5)
    assert [(reading.text, reading.intent) for reading in readings] == list(parts.items())


@pytest.mark.parametrize("embeddings", ["default", None])
@pytest.mark.parametrize(
    "text",
    [
        "我想看看上个月的订单，收货地址好像填错了，能改一下吗？",
        "I'd like to see last month's order, I think the address is wrong, can I change it?",
        "I want to look at my order from last month. The address seems wrong, can you fix it?",
    ],
)
def test_a_request_is_found_among_its_circumstances(text, embeddings):
    found = intents(DEMO, text, embeddings)
    assert found in (["change_address"], ["query_order", "change_address"])


@pytest.mark.parametrize(
    "text", ["don't cancel my order", "I don't want a refund", "别取消订单", "地址不用改，不要退款"]
)
def test_turning_something_down_does_not_ask_for_it(text):
    assert not {"cancel_order", "compensate"} & set(intents(DEMO, text))


def test_a_negation_is_a_request_where_the_examples_say_so():
    examples = {"unsubscribe": ["don't send me emails", "stop the newsletter"]}
    assert intents(examples, "please don't send me more emails") == ["unsubscribe"]


def test_an_example_outranks_the_background():
    examples = {"forecast": ["what's the weather", "is it going to rain"]}
    assert intents(examples, "what's the weather like tomorrow") == ["forecast"]


def test_without_examples_nothing_is_understood():
    assert intents({}, "refund me") == intents({"refund": []}, "refund me") == [None]


def test_an_unsure_reading_keeps_its_ranking():
    (reading,) = IntentModel(THREE, LANGUAGES).read("refund me", 1.1)
    assert (reading.intent, reading.ranked[0][0]) == (None, "refund")


def test_a_long_letter_is_read_by_its_ends():
    letter = "I want a refund. " + "x" * 20_000 + " Refund me, I want my money back."
    (reading,) = IntentModel(THREE, LANGUAGES).read(letter, 0.5)
    assert (reading.intent, reading.text) == ("refund", letter)


PIECES = ["refund 40", "PO1001", "PO1002", " and ", ", ", "？", "don't ", "改地址", "\ud800", "\n"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=10).map("".join))
def test_readings_cover_the_message_and_rank_every_intent(text):
    readings = IntentModel(THREE, LANGUAGES).read(text, 0.5)
    assert "".join(reading.text for reading in readings) == text
    for reading in readings:
        names, chances = zip(*reading.ranked, strict=True)
        assert sorted(names) == sorted(THREE)
        assert list(chances) == sorted(chances, reverse=True)
        assert sum(chances) <= 1 + 1e-9


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(1, 99_999), st.integers(1000, 999_999))
def test_values_do_not_sway_the_intent(amount, number):
    model = IntentModel(THREE, LANGUAGES)
    (usual,) = model.read("I'm owed 40 for PO1001", 0.5)
    (other,) = model.read(f"I'm owed {amount} for PO{number}", 0.5)
    assert other.ranked == usual.ranked


def test_any_langchain_embeddings_are_used_and_trained_once():
    class Pets(Embeddings):
        trainings = 0

        def embed_documents(self, texts):
            self.trainings += 1
            return [self.embed_query(text) for text in texts]

        def embed_query(self, text):
            return [3.0 * ("dog" in text or "puppy" in text), 1.0]

    pets, examples = Pets(), {"walk": ["take the dog out"]}
    model = IntentModel(examples, LANGUAGES, pets)
    with ThreadPoolExecutor(4) as pool:
        readings = list(pool.map(lambda _: model.read("puppy", 0.5)[0].intent, range(8)))
    assert (readings, pets.trainings) == (["walk"] * 8, 1)
    assert intents(examples, "puppy", None) == [None]


def test_a_wrong_model_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SUREFOOT_EMBEDDINGS", str(tmp_path))
    with pytest.raises(DefinitionError, match=r"tokenizer\.json"):
        IntentModel(REFUND, LANGUAGES).prepare()


def test_the_encoder_can_be_switched_off(monkeypatch, caplog):
    monkeypatch.setenv("SUREFOOT_EMBEDDINGS", "off")
    with caplog.at_level(logging.WARNING):
        assert (default_encoder(), intents(REFUND, "refund please")) == (None, ["refund"])
    assert not caplog.records


def test_with_no_network_it_carries_on_and_says_so_once(tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        done = run_python(
            "print([model().read('refund please', 0.5)[0].intent for _ in range(2)])",
            HF_ENDPOINT=f"http://127.0.0.1:{refusing.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path),
            NO_PROXY="127.0.0.1",
            SUREFOOT_EMBEDDINGS="",
        )
    assert done.stdout.strip() == "['refund', 'refund']"
    assert done.stderr.count("Carrying on with character n-grams") == 1


@pytest.mark.usefixtures("encoder")
def test_processes_agree_with_or_without_the_vector_cache(tmp_path):
    (tmp_path / "surefoot").mkdir()
    (tmp_path / "surefoot" / "vectors.db").write_text("not a database")
    code = "print(round(model().read('am I owed anything', 0.5)[0].confidence, 4))"
    cached = run_python(code, PYTHONHASHSEED="1")
    afresh = run_python(code, PYTHONHASHSEED="2", XDG_CACHE_HOME=str(tmp_path))
    assert cached.stdout == afresh.stdout
    assert 0 < float(cached.stdout) < 1


@pytest.mark.parametrize("size", [1, 256, 600])
def test_the_banded_solver_agrees_with_numpy(size):
    random = np.random.default_rng(size)
    points, right = random.normal(size=(size, 40)), random.normal(size=(size, 3))
    matrix = points @ points.T / 40 + 0.08 * np.eye(size)
    lower = [matrix[rows, : rows.stop].astype(np.float32) for rows in cholesky.bands(size)]
    solution = cholesky.solve(lower, right.astype(np.float32))
    assert solution == pytest.approx(np.linalg.solve(matrix, right), abs=0.01)


class Flaky(Embeddings):
    def __init__(self, *, down):
        self.down, self.trainings = down, 0

    def embed_documents(self, texts):
        if self.down:
            raise ConnectionError("the provider is down")
        self.trainings += 1
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [3.0 * ("open" in text), 1.0]


@pytest.mark.parametrize("down", [False, True])
async def test_entering_the_agent_trains_it_unless_the_embeddings_are_down(down):
    @tool(read_only=True, examples=["when are you open"], reply="9 to 5.")
    def hours() -> str:
        """Use for opening hours."""
        return "9 to 5"

    embeddings = Flaky(down=down)
    async with Agent([hours], db=":memory:", embeddings=embeddings) as agent:
        assert embeddings.trainings == (0 if down else 1)
        embeddings.down = False
        turn = await agent.send("s", "are you open", user_id="u")
    assert (turn.text, embeddings.trainings) == ("9 to 5.", 1)


@pytest.mark.parametrize("status", [429, 503])
def test_a_download_that_was_refused_is_tried_again(tmp_path, status):
    refusals = [status]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            is_file = "/resolve/" in self.path
            self.send_response((refusals.pop() if refusals else 200) if is_file else 404)
            self.send_header("Retry-After", "1")
            self.send_header("ETag", f'"{sha256(self.path.encode()).hexdigest()}"')
            self.send_header("X-Repo-Commit", download._REVISION)
            self.send_header("Content-Length", "2")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"[]")

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            done = run_python(
                "import time; from surefoot.local.intents.download import Download\n"
                "download = Download()\n"
                "for _ in range(200): download.files() or time.sleep(0.1)\n"
                "print([file.read_text() for file in download.files()])",
                HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
                HF_HUB_CACHE=str(tmp_path),
                NO_PROXY="127.0.0.1",
            )
        finally:
            hub.shutdown()
    assert (refusals, done.stdout.strip()) == ([], "['[]', '[]']")


def test_without_onnxruntime_it_carries_on_and_downloads_nothing(tmp_path):
    done = run_python(
        "import sys; sys.modules['onnxruntime'] = None\n"
        "print([model().read('refund please', 0.5)[0].intent for _ in range(2)])",
        HF_HUB_CACHE=str(tmp_path),
        SUREFOOT_EMBEDDINGS="",
    )
    assert (done.stdout.strip(), list(tmp_path.iterdir())) == ("['refund', 'refund']", [])
    assert done.stderr.count("onnxruntime is not installed") == 1


def test_a_stalled_download_holds_up_neither_a_message_nor_the_exit(tmp_path):
    over = threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("ETag", '"weights"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", "1000000")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            over.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            done = run_python(
                "from surefoot.local.intents import download; download.DEADLINE = 2\n"
                "print([model().read('refund please', 0.5)[0].intent for _ in range(2)])",
                HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
                HF_HUB_CACHE=str(tmp_path),
                HF_HUB_DOWNLOAD_TIMEOUT="600",
                NO_PROXY="127.0.0.1",
                SUREFOOT_EMBEDDINGS="",
            )
        finally:
            over.set()
            hub.shutdown()
    assert done.stdout.strip() == "['refund', 'refund']"
    assert done.stderr.count("still downloading after 2 s") == 1


@pytest.mark.usefixtures("encoder")
def test_an_encoder_that_comes_late_is_taken_up(monkeypatch):
    model, text = IntentModel(THREE, LANGUAGES), "when does the package get here"
    with monkeypatch.context() as patch:
        patch.setenv("SUREFOOT_EMBEDDINGS", "off")
        assert model.read(text, 0.5)[0].intent is None
    assert model.read(text, 0.5)[0].intent == "track"


@pytest.mark.usefixtures("encoder")
def test_the_encoder_works_in_a_process_forked_after_its_first_use():
    done = run_python(
        "import os, signal\n"
        "used = model()\n"
        "def show(): print(used.read('am I owed anything', 0.5)[0].confidence, flush=True)\n"
        "show()\n"
        "if os.fork() == 0: signal.alarm(60); show()\n"
        "else: assert os.wait()[1] == 0"
    )
    parent, child = done.stdout.split()
    assert parent == child
