"""Turns what users hold into what the library reads: a path, or the bytes of a file."""

import os
import struct
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

# NumPy is imported only where it is needed, which spares the command a tenth of a second.
if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import NDArray

Image: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | NDArray[Any] | PIL.Image.Image"
Given: TypeAlias = str | bytes | tuple[str, str]
"""A path, a file's bytes, or the reason and the detail of a failure."""


def given(image: Image) -> Given:
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    if isinstance(image, bytes | bytearray | memoryview):
        return bytes(image)
    # Whoever holds an array or a PIL image has imported its package.
    if (numpy := sys.modules.get("numpy")) and isinstance(image, numpy.ndarray):
        return from_array(image)
    if (pil := sys.modules.get("PIL.Image")) and isinstance(image, pil.Image):
        return from_pil(image)
    raise TypeError(f"expected a path, bytes, a PIL image or a NumPy array, not {type(image).__name__}")


def from_pil(image: "PIL.Image.Image") -> Given:
    import numpy as np
    from PIL import ImageOps

    try:
        upright = ImageOps.exif_transpose(image)
        if upright.mode not in ("L", "I;16", "RGB", "RGBA") or upright.has_transparency_data:
            upright = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    except (OSError, SyntaxError, ValueError) as error:
        # PIL decodes a file only when its pixels are first needed, which is here.
        return "truncated" if "truncated" in str(error) else "corrupt", f"the image cannot be decoded: {error}"
    return from_array(np.asarray(upright))


def from_array(array: "NDArray[Any]") -> Given:
    import numpy as np

    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size or pixels.dtype.kind not in "buif":
        found = f"{array.dtype} of shape {array.shape}"
        return "unsupported_format", f"an array of pixels is height by width, by 1, 3 or 4 numbers, and this is {found}"
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(np.float32), posinf=0)
        top = pixels.max()
        white = 1 if top < 2 else 2 ** max(8, int(top).bit_length()) - 1
        pixels = (pixels * (255 / white)).round().clip(0, 255).astype(np.uint8)
    return tiff(pixels)


def tiff(pixels: "NDArray[Any]") -> Given:
    """Uncompressed, so that making and reading it are only copies."""
    if pixels.size >= 1 << 32:
        return "too_large", "the array has over 4 GiB of pixels"
    height, width, channels = pixels.shape
    tags = {
        256: width,
        257: height,
        258: 8,  # bits in a sample
        259: 1,  # no compression
        262: 1 if channels == 1 else 2,  # grey or RGB
        273: 0,  # where the pixels start
        277: channels,
        278: height,  # rows in a strip
        279: pixels.size,
        **({338: 2} if channels == 4 else {}),  # the fourth is alpha
    }
    tags[273] = 8 + 2 + 12 * len(tags) + 4
    entries = (
        struct.pack("<HHII", tag, 4 if tag in (256, 257, 273, 278, 279) else 3, 1, value) for tag, value in tags.items()
    )
    return b"".join([b"II*\0", struct.pack("<IH", 8, len(tags)), *entries, bytes(4), pixels.tobytes()])
