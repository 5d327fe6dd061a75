"""What a fitted part needs in order to run pretrained weights: a record of them, and a session."""

import os
from typing import Any

from phonolid.core.records import Record


class Checkpoint(Record):
    """Pretrained weights that a part was made from."""

    name: str
    revision: str
    licence: str | None


def open_session(graph: bytes) -> Any:
    """An ONNX Runtime session that runs a serialised graph on one thread of the CPU."""
    # Otherwise the import alone stores a device id in the user's home and reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Cores are shared out by file or by shard, which scales better than within one window.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
