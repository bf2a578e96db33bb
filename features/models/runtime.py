"""ONNX Runtime, with its telemetry off and a GPU where it has one."""

import os
from pathlib import Path

from facekin.features.arrays import Floats
from facekin.features.errors import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.

import onnxruntime

GPU_PROVIDERS = (
    "CUDAExecutionProvider",
    "MIGraphXExecutionProvider",
    "ROCMExecutionProvider",
    "DmlExecutionProvider",
)
"""Listed by name, since the runtime also offers a provider that sends its input to a cloud service."""


class Network:
    def __init__(self, path: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It would keep a plan for each of the many input sizes.
        providers = [*gpu_providers(), "CPUExecutionProvider"]
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers)
        except Exception as error:  # The runtime's errors share no base class.
            raise ModelError(f"cannot load the model {path}: {error}") from error
        self.inputs = self._session.get_inputs()

    def __call__(self, batch: Floats) -> list[Floats]:
        return list(self._session.run(None, {self.inputs[0].name: batch}))


def needs_floats() -> bool:
    """Whether SFace cannot run in 8 bits: on a GPU, or before version 1.24, which Intel Macs never got."""
    return bool(gpu_providers()) or tuple(map(int, onnxruntime.__version__.split(".")[:2])) < (1, 24)


def gpu_providers() -> list[str]:
    """The GPU providers that this build of the runtime has."""
    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
