"""Sentence embeddings on ONNX Runtime, loaded once a process."""

import logging
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surefoot.errors import DefinitionError
from surefoot.understanding.intents.vectors import VectorCache

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Confidence is calibrated for these very weights.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 96
_HUB_TIMEOUT = 3.0

_log = logging.getLogger("surefoot")
_loading = threading.Lock()


class Encoder:
    """A BERT-like model, mean-pooled."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too small to share out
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
    """The model that `SUREFOOT_EMBEDDINGS` names, else the hub's; `None` if off or unreachable."""
    with _loading:
        return _load(os.environ.get("SUREFOOT_EMBEDDINGS", "").strip())


@cache
def _load(setting: str) -> Encoder | None:
    if setting.lower() == "off":
        return None
    if setting:
        return _from_folder(Path(setting).expanduser())
    try:
        return Encoder(*_from_hub())
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        _log.warning(
            "Can't load the embedding model %s (%s: %s). Carrying on with character n-grams, which "
            "understand less. Set SUREFOOT_EMBEDDINGS to a model's folder, or to 'off'.",
            _REPOSITORY,
            type(error).__name__,
            str(error).partition("\n")[0],
        )
        return None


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


def _from_hub() -> list[Path]:
    from huggingface_hub.constants import HF_HUB_CACHE

    names = (_WEIGHTS[0], _TOKENIZER)
    # The cache's documented layout: importing the client to ask it would slow every start.
    snapshot = Path(HF_HUB_CACHE, f"models--{_REPOSITORY.replace('/', '--')}/snapshots/{_REVISION}")
    if all((snapshot / name).is_file() for name in names):
        return [snapshot / name for name in names]

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # A download retries for minutes when there is no network; this fails at once.
    url = hf_hub_url(_REPOSITORY, _TOKENIZER, revision=_REVISION)
    get_hf_file_metadata(url, timeout=_HUB_TIMEOUT)
    print(f"Downloading {_REPOSITORY} (24 MB, first run only)...", file=sys.stderr)
    return [Path(hf_hub_download(_REPOSITORY, name, revision=_REVISION)) for name in names]
