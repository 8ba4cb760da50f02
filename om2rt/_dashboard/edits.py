"""Changes to the text of a config that leave its comments and its indentation as they are."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from lxml import etree

from om2rt._config.grammar import CONTROL_TAGS, MODULE_TAGS, TAGS, WIDGET_TAGS
from om2rt._config.reading import parse, value_of
from om2rt._config.sound_tags import SOUND_TAGS
from om2rt._errors import Error

Element = etree._Element

_PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*", re.DOTALL)
_ORDER = (("library", "clock", "thread"), (*MODULE_TAGS, "include"), ("connect",), ("dashboard",))


def edited(text: str, change: Callable[[Element], None]) -> str:
    """Return a config's text after a change to its root element."""
    root = parse(text)
    try:
        change(root)
    except ValueError:
        raise Error("XML cannot hold control characters. Type the text again.") from None
    prologue = _PROLOGUE.match(text)
    before = re.sub(
        r"""(<\?xml[^>]*encoding=["'])[^"']*""", r"\1UTF-8", prologue[0] if prologue else ""
    )
    after = "".join(f"\n{etree.tostring(c, encoding='unicode')}" for c in root.itersiblings())
    return f"{before}{etree.tostring(root, encoding='unicode')}{after}\n"


def behaviour(text: str) -> bytes:
    """Return what matters to a run in a config: all but its dashboard, places and comments."""
    root = parse(text)
    etree.strip_elements(root, "dashboard", etree.Comment)
    etree.strip_attributes(root, "x", "y")
    return b"".join(repr((e.tag, sorted(e.items()))).encode() for e in root.iter())


def _indentation(element: Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    space = previous.tail if previous is not None else parent.text if parent is not None else "\n"
    return "\n" + (space or "").rpartition("\n")[2]


def _insert(parent: Element, tag: str, attributes: Mapping[str, str]) -> Element:
    """Add an element on a line of its own, after those of its kind."""
    for name, text in attributes.items():
        value_of(name, TAGS[tag].attributes[name], text)
    element = parent.makeelement(tag, dict(attributes))
    rank = next((i for i, kind in enumerate(_ORDER) if tag in kind), len(_ORDER))
    earlier = [t for kind in _ORDER[: rank + 1] for t in kind] if parent.tag == "rig" else None
    before = [child for child in parent if earlier is None or child.tag in earlier]
    if before:
        last = before[-1]
        indentation = _indentation(last)
        following = last.getnext()
        if isinstance(following, etree._Comment) and "\n" not in (last.tail or ""):
            last = following  # a remark on the same line
        element.tail, last.tail = last.tail, indentation
        parent.insert(parent.index(last) + 1, element)
    else:
        outer = _indentation(parent)
        element.tail = parent.text if len(parent) else outer
        parent.text = outer + "  "
        parent.insert(0, element)
    return element


def _remove(element: Element) -> None:
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    if previous is not None:
        previous.tail = element.tail
    else:
        parent.text = element.tail if len(parent) > 1 else None
    parent.remove(element)


def _module(root: Element, name: str) -> Element:
    for element in root.iterchildren(*MODULE_TAGS):
        if element.get("name", "").strip() == name:
            return element
    raise Error(f"{name:.100} is not declared in this file. Edit the file that it comes from.")


def _references(root: Element) -> Iterator[tuple[Element, str]]:
    """Yield each attribute that names a signal, with its element."""
    for element in list(root.iter(etree.Element)):
        keys: tuple[str, ...] = (
            ("x", "y") if element.tag == "xy" else ("from", "to", "signal", "table")
        )
        if element.tag == "signal" or (element.tag == "set" and element.getparent() is root):
            keys = ("name",)
        elif element.tag in SOUND_TAGS:
            keys = ("speed", "load", "slip")
        yield from ((element, key) for key in keys if key in element.attrib)


def _qualify(root: Element) -> None:
    """Put the name of the only module before its signals, where the config leaves it out."""
    modules = [
        element.get("name", "").strip() for element in root.iterchildren(*MODULE_TAGS, "include")
    ]
    ports = {element.get("name") for element in root.iterchildren("port")}
    for element, key in _references(root) if len(modules) == 1 else ():
        name = element.get(key, "").strip()
        if not name.startswith((f"{modules[0]}.", "*")) and name.partition("[")[0] not in ports:
            element.set(key, f"{modules[0]}.{name}")


def add_module(root: Element, tag: str, attributes: Mapping[str, str], stem: str) -> None:
    _qualify(root)
    taken = {element.get("name") for element in root.iterchildren(etree.Element)}
    names = (f"{stem}{n if n > 1 else ''}" for n in range(1, len(taken) + 2))
    _insert(root, tag, {"name": next(n for n in names if n not in taken), **attributes})


def remove_module(root: Element, name: str) -> None:
    """Remove a module, and all that names its signals."""
    _qualify(root)
    _remove(_module(root, name))
    naming = (e for e, key in _references(root) if e.get(key, "").strip().startswith(f"{name}."))
    for element in dict.fromkeys(naming):
        _remove(element)
    for plot in list(root.iter("plot")):
        if not plot.get("signal") and plot.find("signal") is None:
            _remove(plot)


def set_attribute(element: Element, name: str, text: str) -> None:
    """Set an attribute, or with no text, remove it."""
    if text.strip():
        value_of(name, TAGS[element.tag].attributes[name], text)
        element.set(name, text.strip())
    elif name in element.attrib:
        del element.attrib[name]


def configure(root: Element, name: str, attributes: Mapping[str, str]) -> None:
    for key, text in attributes.items():
        set_attribute(_module(root, name), key, text)


def set_value(root: Element, module: str, name: str, text: str) -> None:
    """Give a module's variable a value, or with no text, its default."""
    _qualify(root)
    owner = _module(root, module)
    inner = [element for element in owner.iterchildren("set") if element.get("name") == name]
    outer = [e for e in root.iterchildren("set") if e.get("name") == f"{module}.{name}"]
    if outer or root.find("data") is not None:  # These beat what is inside the module.
        owner, name = root, f"{module}.{name}"
    old = outer if owner is root else inner
    if not text.strip():
        for element in (*inner, *outer):
            _remove(element)
    elif old and not list(old[-1].itersiblings("data")):
        old[-1].set("value", text)
        for key in ("unit", "formula"):
            set_attribute(old[-1], key, "")
    else:
        _insert(owner, "set", {"name": name, "value": text})


def wire_at(root: Element, index: int) -> Element:
    wires = list(root.iterchildren("connect"))
    if not 0 <= index < len(wires):
        raise Error("That wire is not in this file. Edit the file that it comes from.")
    return wires[index]


def connect(root: Element, source: str, target: str) -> None:
    """Add a wire. It takes the place of whatever else sets the input."""
    _qualify(root)
    for element in list(root.iter("connect", "slider", "switch", "list", *CONTROL_TAGS)):
        if element.get("to" if element.tag == "connect" else "signal", "").strip() == target:
            _remove(element)
    _insert(root, "connect", {"from": source, "to": target})


def disconnect(root: Element, index: int) -> None:
    _remove(wire_at(root, index))


def add_widget(root: Element, tag: str, signal: str) -> None:
    """Add a widget to the last group that has its kind, or else to a new one."""
    dashboard = root.find("dashboard")
    if dashboard is None:
        dashboard = _insert(root, "dashboard", {})
    kinds = ("plot", "xy") if tag == "plot" else WIDGET_TAGS[:5]
    groups = [g for g in dashboard.iterchildren("group") if any(w.tag in kinds for w in g)]
    if not groups:
        title, width, columns = ("Plots", "9", "2") if tag == "plot" else ("Controls", "3", "1")
        groups = [_insert(dashboard, "group", {"title": title, "width": width, "columns": columns})]
    _insert(groups[-1], tag, {"signal": signal})


def remove_widget(root: Element, tag: str, signal: str) -> None:
    for element in list(root.iter(tag)):
        if element.get("signal", "").strip() == signal:
            _remove(element)
