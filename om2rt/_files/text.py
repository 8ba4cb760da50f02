"""Text files as editors and spreadsheets save them."""

from __future__ import annotations

import codecs

from om2rt._errors import Error
from om2rt._files.atomic import StrPath

LARGEST_FILE = 256 * 2**20

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: StrPath, form: str = "CSV", largest: int | None = None) -> str:
    """Return the text of a file in any usual encoding, with plain line ends."""
    largest = largest or LARGEST_FILE
    try:
        with open(path, "rb") as file:
            data = file.read(largest + 1)
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > largest:
        raise Error(f"{path} is larger than {largest >> 20} MiB. Thin it out or split it.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Error(f"{path} is a workbook or an archive. Save it as {form}.")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data[:200].count(0) > len(data[:200]) // 3:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    text = text.rstrip("\x1a\0")
    if "\0" in text:
        raise Error(f"{path} is not a text file. Save it as {form}.")
    text = text.replace("\ufeff", "").replace("\u200b", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
