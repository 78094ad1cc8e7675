"""Run the resizing, pooling and sampling nodes of ONNX models on respool, inside ONNX Runtime.

::

    options = onnxruntime.SessionOptions()
    respool.onnxruntime.enable(options)
    session = onnxruntime.InferenceSession("model.onnx", options)
"""

import threading
from pathlib import Path
from typing import Final, Literal

import onnxruntime

__all__ = ["PROVIDER", "enable", "library_path"]

PROVIDER: Final = "RespoolExecutionProvider"
"""The name under which sessions and profiles list respool."""

_OLDEST_VERSION: Final = (1, 24)
_SETTING_PREFIX: Final = f"ep.{PROVIDER.lower()}."
_registration = threading.Lock()


def library_path() -> Path:
    """Return the plugin's file, which a host in any language can register."""
    return Path(__file__).with_name("librespool_onnxruntime.so")


def enable(
    session_options: "onnxruntime.SessionOptions", claim: Literal["faster", "all"] = "faster"
) -> None:
    """Add respool to the sessions that are made with ``session_options``.

    A session's ``providers=`` replaces the providers of its options. The plugin is registered for
    the whole process, so sessions that use a provider selection policy may choose it too.

    ``claim="faster"`` takes the nodes where the whole model gains, and ``claim="all"`` every node
    that respool supports. The other nodes stay with ONNX Runtime. If the same options are enabled
    again, the later ``claim`` counts.

    Set ``optimized_model_filepath`` first, if at all. respool then fuses no nodes, since ONNX
    Runtime cannot save fused ones.
    """
    if claim not in ("faster", "all"):
        raise ValueError(f"claim is {claim!r}; expected 'faster' or 'all'")
    if tuple(map(int, onnxruntime.__version__.split(".")[:2])) < _OLDEST_VERSION:
        raise RuntimeError(
            f"onnxruntime is version {onnxruntime.__version__}; respool needs 1.24 or later"
        )
    if not isinstance(session_options, onnxruntime.SessionOptions):
        raise TypeError(
            f"session_options is a {type(session_options).__name__}; "
            "expected an onnxruntime.SessionOptions"
        )
    with _registration:
        if not _devices():
            onnxruntime.register_execution_provider_library(PROVIDER, str(library_path()))
    rewrite = "0" if session_options.optimized_model_filepath else "1"
    settings = {"claim": claim, "rewrite": rewrite}
    if _setting(session_options, "claim") is None:
        session_options.add_provider_for_devices(_devices(), settings)
        return
    # A session cannot have the provider twice, so a later call only changes its settings.
    for name, value in settings.items():
        if _setting(session_options, name) != value:
            session_options.add_session_config_entry(_SETTING_PREFIX + name, value)


def _setting(session_options: "onnxruntime.SessionOptions", name: str) -> str | None:
    try:
        return str(session_options.get_session_config_entry(_SETTING_PREFIX + name))
    except RuntimeError:
        return None


def _devices() -> "list[onnxruntime.OrtEpDevice]":
    return [device for device in onnxruntime.get_ep_devices() if device.ep_name == PROVIDER]
