"""A small sentence embedding model, run on this machine by ONNX Runtime."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vaultkit.errors import VaultError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256

Vector = NDArray[np.float32]


def model_name() -> str:
    """A repository on Hugging Face, or a folder laid out like one."""
    return os.environ.get("VAULTKIT_SEMANTIC_MODEL") or DEFAULT_MODEL


class Model:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # it runs beside searches and writes
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(_file("tokenizer.json")).compile()
            weights = _file("onnx/model_quantized.onnx")
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        # The three libraries' errors have no other base class in common.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise VaultError("io", f"the model {model_name()} could not be loaded ({cause})") from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> Vector:
        # One text at a time: in a batch, quantisation would make a vector depend on its companions.
        tokens = self._tokenizer.encode(text, padding=None, truncation=None).ids
        ids = np.array([[*tokens[:-1][: MOST_TOKENS - 1], tokens[-1]]], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def _file(name: str) -> str:
    if (folder := Path(model_name()).expanduser()).is_dir():
        return str(folder / name)
    # Once a file is here, nothing is asked of the network again.
    cached = try_to_load_from_cache(model_name(), name)
    return cached if isinstance(cached, str) else hf_hub_download(model_name(), name)
