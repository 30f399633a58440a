"""Points the library at the ONNX Runtime that pip has installed, so that nothing is fetched."""

import os
from importlib.util import find_spec
from pathlib import Path

LIBRARIES = ("libonnxruntime.so*", "libonnxruntime.*dylib", "onnxruntime.dll")


def use_installed_wheel() -> None:
    """Both the library and ONNX Runtime take these settings from the environment alone."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Importing the package would load a second copy of the runtime.
    package = find_spec("onnxruntime")
    if package and package.origin and not os.environ.get("ORT_DYLIB_PATH"):
        folder = Path(package.origin).with_name("capi")
        if library := next((path for pattern in LIBRARIES for path in folder.glob(pattern)), None):
            os.environ["ORT_DYLIB_PATH"] = str(library)
