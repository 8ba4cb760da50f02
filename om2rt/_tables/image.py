"""A height map in a PNG image."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np

from om2rt._errors import Error
from om2rt._tables.surface import Surface, check_size, read_bytes

_DEPTH = 24  # the byte with the bits of a channel


def read_image(path: Path) -> Surface:
    """Return 0 for black and 1 for white, over x and y in pixels from the lower left one."""
    from PIL.PngImagePlugin import PngImageFile

    data = read_bytes(path)
    try:
        with PngImageFile(io.BytesIO(data)) as image:
            width, height = image.size
            check_size(path, width, height)
            is_deep = image.mode.startswith("I")
            pixels = np.asarray(image if is_deep or image.mode == "L" else image.convert("RGBA"))
    except (OSError, SyntaxError, ValueError, EOFError):
        raise Error(f"{path} is not a PNG image, or it is damaged. Save it again.") from None
    if pixels.ndim == 3:
        if data[_DEPTH] == 16:  # Pillow keeps only 8 of these, which would make terraces.
            raise Error(
                f"{path} has 16 bits with colour or alpha. Save it in greyscale, without alpha."
            )
        if (pixels[..., 1:3] != pixels[..., :1]).any():
            raise Error(f"{path} has colours, which tell no height. Save it in greyscale.")
        pixels = pixels[..., 0]
    if min(width, height) < 2:
        raise Error(f"{path} has {width} by {height} pixels. A height map needs 2 by 2 or more.")
    heights = pixels[::-1].T.astype(np.float32) / np.float32(65535 if is_deep else 255)
    line, across = np.arange(width, dtype=np.complex128), np.arange(height, dtype=np.float64)
    return Surface(line, 1.0, across, heights, np.zeros(width), np.zeros(width))
