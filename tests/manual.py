"""The pages of the manual, and the code in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
INDENTED = re.compile(r"(?<=\n\n)(?:    .*\n)+")


def read(page):
    return page.read_text(encoding="utf-8")


def prose(text):
    """Return a page without its blocks of code."""
    return INDENTED.sub("", FENCED.sub("", text))


def saved_files(text):
    """Return the files that a page says to save, by name."""
    return {
        found[1]: FENCED.search(text, found.end())[2]
        for found in re.finditer(r"Save this as `(.+?)`", text)
    }


def shell_lines(text):
    """Return the lines of a page's shell blocks in order, with continued ones joined."""

    def as_indented(block):
        lines = block[2].replace("\\\n", " ").splitlines()
        if block[1] == "text":  # a synopsis, or a command after "$ " with what it prints
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        elif block[1] not in ("", "sh"):
            lines = []
        return "".join(f"    {line}\n" for line in lines)

    blocks = INDENTED.findall(FENCED.sub(as_indented, text))
    return [line.strip() for line in "".join(blocks).replace("\\\n", " ").splitlines()]


def commands(line):
    """Return the arguments of each om2rt command in a line. A synopsis has none."""
    if not line.startswith("om2rt ") or re.search(r" \[-", line):
        return []
    parts = [shlex.split(part, comments=True) for part in line.split(" && ")]
    return [words[1:] for words in parts if words[0] == "om2rt"]
