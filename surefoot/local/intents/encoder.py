"""Sentence embeddings on ONNX Runtime, loaded once a process."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surefoot.errors import DefinitionError
from surefoot.local.intents.download import Download, warn_of_no_model
from surefoot.local.intents.vectors import VectorCache

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 96


class Encoder:
    """A BERT-like model, mean-pooled."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        # ONNX Runtime reports to its makers from a thread, which a forked process would wait for
        # at its exit, for ever.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # A sentence is too small to share out, and a pool of threads would not survive a fork.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        settings = Tokenizer.from_file(str(tokenizer))
        settings.padding = None
        settings.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = settings.compile()
        stamp = weights.stat()
        self._cache = VectorCache(f"{weights.resolve()} {stamp.st_size} {stamp.st_mtime_ns}")

    def embed_documents(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """For example phrases, which are cached. Customers' messages never are."""
        known = self._cache.get(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            # One by one: in a quantized batch, a sentence's vector depends on its neighbours.
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                fresh = dict(zip(new, pool.map(self.embed_query, new), strict=True))
            self._cache.put(fresh)
            known |= fresh
        return [known[text] for text in texts]

    def knows(self, word: str) -> bool:
        """Whether the word is one token, between the two that mark a sentence's ends."""
        return len(self._tokenizer.encode(word).ids) == 3

    def embed_query(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        vector: NDArray[np.float32] = np.atleast_2d(states).mean(axis=0, dtype=np.float32)
        return vector


def default_encoder() -> Encoder | None:
    """The model that `SUREFOOT_EMBEDDINGS` names, else the hub's.

    It is `None` if it is switched off, can't run here, or has not arrived by its deadline.
    """
    setting = os.environ.get("SUREFOOT_EMBEDDINGS", "").strip()
    if setting.lower() == "off":
        return None
    if setting:
        return _from_folder(Path(setting).expanduser())
    files = _download(os.getpid()).files() if _has_runtime() else ()
    return _from_download(*files) if files else None


@cache
def _has_runtime() -> bool:
    """ONNX Runtime is left out of an installation where it has no wheel."""
    if not (found := find_spec("onnxruntime")):
        warn_of_no_model("onnxruntime is not installed, and may have no wheel for this Python")
    return found is not None


@cache
def _download(pid: int) -> Download:
    """Each process has its own, because a download's thread does not survive a fork."""
    return Download()


@cache
def _from_download(weights: Path, tokenizer: Path) -> Encoder | None:
    try:
        return Encoder(weights, tokenizer)
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        warn_of_no_model(f"{type(error).__name__}: {error}")
        return None


@cache
def _from_folder(folder: Path) -> Encoder:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise DefinitionError(
            f"SUREFOOT_EMBEDDINGS must be 'off', or a folder with {_TOKENIZER} and one of "
            f"{', '.join(_WEIGHTS)}; {folder} is not"
        )
    try:
        return Encoder(weights, folder / _TOKENIZER)
    except Exception as error:
        raise DefinitionError(f"can't load SUREFOOT_EMBEDDINGS={folder}: {error}") from error
