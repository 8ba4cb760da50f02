"""Writing ZIP archives."""

from __future__ import annotations

import shutil
import zipfile
from pathlib import Path

from om2rt._files.atomic import StrPath, replacing

Contents = dict[str, Path | bytes]  # by the name in the archive: a file to copy, or the bytes


def write_zip(path: StrPath, contents: Contents) -> None:
    """Replace a file with an archive. It holds no date, so equal contents give equal bytes."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            if isinstance(content, bytes):
                archive.writestr(entry, content)
                continue
            entry.file_size = content.stat().st_size
            with content.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
