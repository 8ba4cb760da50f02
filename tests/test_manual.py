"""The manual's links lead somewhere, its files exist, and om2rt accepts its commands."""

import importlib
import re

import manual
import pytest
from manual import PAGES, ROOT

from om2rt._cli import COMMANDS, main

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# What a command of the manual writes, before the next one reads it.
MADE = {"examples/ssp/Motor.fmu"}


def links(page):
    """Return the file and the anchor of each link that stays in the project."""
    text = re.sub(r"`[^`]*`", "code", manual.prose(manual.read(page)))
    targets = [t for t in re.findall(r"\]\(([^)\s]+)\)", text) if not re.match(r"https?:", t)]
    parts = [target.partition("#") for target in targets]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors(page):
    """Return the anchors that GitHub makes of a page's headings."""
    made = []
    for title in re.findall(r"^#+ (.+)", manual.prose(manual.read(page)), re.MULTILINE):
        made.append(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    return {*made, *(f"{name}-{i}" for name in made for i in range(1, made.count(name)))}


@each_page
def test_links_lead_to_a_file_and_its_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_leads_to_every_page_and_picture():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        path = waiting.pop()
        if path not in reached and path in PAGES:
            waiting += [target for target, _ in links(path)]
        reached.add(path)
    assert not {*(ROOT / "docs").glob("*.md"), *(ROOT / "docs").glob("*.png")} - reached


@each_page
def test_the_files_that_are_named_exist(page):
    folders = "examples|benchmarks|tests|wrappers|web"
    named = set(re.findall(rf"(?<![\w/.-])(?:{folders})/[\w.*/-]*\w", manual.read(page)))
    assert not [name for name in named - MADE if not any(ROOT.glob(name.replace("NAME", "*")))]


def test_om2rt_accepts_each_command(monkeypatch, capfd):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # or `main` would leave it set
    for name in COMMANDS:
        monkeypatch.setattr(importlib.import_module(f"om2rt._cli.{name}"), "run", lambda *_: True)
    assert main(["run", "rig.xml", "--no-such-option"]) == 2
    capfd.readouterr()

    found = []
    for page in PAGES:
        text = manual.read(page)
        # Within a sentence or a table, a whole command is told by its file.
        inline = re.findall(r"`(om2rt \w+ \S+\.\w+[^`]*)`", manual.prose(text))
        for line in manual.shell_lines(text) + inline:
            found += [(page.name, words) for words in manual.commands(line)]
    assert len(found) > 100
    refused = [(name, words, capfd.readouterr().err) for name, words in found if main(words)]
    assert not refused
