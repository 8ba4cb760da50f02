"""Showing a plot in a notebook."""

from __future__ import annotations

import abc
import os
from pathlib import Path

from om2rt._errors import Error


class Plotted(abc.ABC):
    """Something that a notebook shows as its plot."""

    @abc.abstractmethod
    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw it into a .png or a .svg file."""

    def _repr_png_(self) -> bytes | None:
        import tempfile

        with tempfile.TemporaryDirectory(prefix="om2rt-") as folder:
            path = Path(folder, "plot.png")
            try:
                self.plot(path)
            except Error:
                return None  # there is nothing to draw, so the notebook shows the text
            return path.read_bytes()
