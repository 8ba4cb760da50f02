"""The diagram's draft of the config: changing it, checking it, and saving it."""

from __future__ import annotations

import dataclasses
import os
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from om2rt._build.mechanisms import defines_mechanism
from om2rt._config.grammar import SHAPES, TAGS, WIDGET_TAGS
from om2rt._config.reading import LARGEST_FILE, Problems
from om2rt._config.schema import type_name
from om2rt._dashboard import diagram, edits
from om2rt._dashboard.session import Json, Session
from om2rt._dashboard.watcher import Watcher
from om2rt._errors import Error
from om2rt._files.atomic import write_text
from om2rt._files.text import read_text
from om2rt._rig import loading, motion
from om2rt._rig.plan import Plan
from om2rt._simulation.opening import is_module

_BY_SUFFIX = {
    ".mo": "model",
    ".fmu": "model",
    ".csv": "table",
    ".c": "c-module",
    ".py": "python-module",
}
_MOST_OFFERED = 200


def palette(folder: Path) -> list[Json]:
    """Return what can be added: sources, and the modules whose files lie beside the config."""
    found = [{"tag": "source", "label": shape, "attributes": {"shape": shape}} for shape in SHAPES]
    for name in sorted(os.listdir(folder)) if folder.is_dir() else ():
        path = folder / name
        tag = _BY_SUFFIX.get(path.suffix.lower()) if path.is_file() else None
        if is_module(str(path)) or os.path.isfile(path / "package.mo"):
            tag = "model"
        if tag == "python-module" and defines_mechanism(path):
            tag = "model"
        if tag and name.isprintable() and not name.startswith("."):
            found.append({"tag": tag, "label": name, "attributes": {"source": name}})
    return found[:_MOST_OFFERED]


class Editor:
    """All viewers share one draft. It changes nothing until it is saved."""

    def __init__(
        self, session: Session, watcher: Watcher, complete: Callable[[Plan], None]
    ) -> None:
        """`complete` gives a plan what the command line has added to the config."""
        self._session, self._watcher, self._complete = session, watcher, complete
        self.revision = 0
        self._base = ""  # the text that the draft began as
        self._earlier: deque[str] = deque(maxlen=200)
        self._text = ""
        self._plan: Plan | None = None
        self._run = ""  # that was going on when the draft was last checked
        self._problems = Problems()
        self._state: Json = {}

    def _sync(self) -> Plan:
        """Follow the running config, unless the draft has changes of its own."""
        running = self._session.rig.plan
        text = running.texts[running.request.file]
        if not self._plan or (self._text == self._base and self._run != self._session.run_id):
            self._base = text
            self._earlier.clear()
            return self._adopt(text)
        return self._plan

    def _adopt(self, text: str) -> Plan:
        self._run = self._session.run_id
        request = self._session.rig.plan.request
        plan, problems = loading.check(dataclasses.replace(request, texts={request.file: text}))
        self._text, self._plan, self._problems = text, plan, problems
        self.revision += 1
        self._state = diagram.describe(plan) | {
            "problems": [f"{place}: {problem}" for place, problem in problems],
            "palette": palette(request.file.parent),
        }
        return plan

    def state(self) -> Json:
        with self._watcher.lock:
            file = self._sync().request.file
            is_saved = self._text == self._base and file.exists()
            return self._state | {"isSaved": is_saved, "canUndo": bool(self._earlier)}

    def variables(self, module: str, query: str) -> list[Json]:
        """Return the variables of a module in the draft that match some words."""
        with self._watcher.lock:
            return diagram.variables(self._sync(), self._text, module, query)

    def change(self, action: str, arguments: Json) -> Json:
        with self._watcher.lock:
            plan = self._sync()
            if action == "undo":
                self._adopt(self._earlier.pop() if self._earlier else self._text)
            elif action == "discard":
                self._plan = None
            elif action == "save":
                self._save(plan)
            else:
                text = edits.edited(self._text, self._edit(plan, action, arguments))
                self._earlier.append(self._text)
                self._adopt(text)
            return self.state()

    def _edit(self, plan: Plan, action: str, a: Json) -> Callable[[edits.Element], None]:
        match action:
            case "add":
                offers = palette(plan.request.file.parent)
                chosen = next((o for o in offers if o["label"] == a["label"]), None)
                if not chosen:
                    raise Error(f"There is no {a['label']!s:.100} beside the config any more.")
                stem = type_name(Path(chosen["label"]).stem).lower()[:90]
                attributes = chosen["attributes"] | _place(a)
                return lambda root: edits.add_module(root, chosen["tag"], attributes, stem)
            case "remove":
                return lambda root: edits.remove_module(root, a["module"])
            case "move":
                return lambda root: edits.configure(root, a["module"], _place(a))
            case "configure" if a["name"] in diagram.EDITABLE:
                return lambda root: edits.configure(root, a["module"], {a["name"]: a["value"]})
            case "set" if motion.is_target(plan, f"{a['module']}.{a['name']}"):
                raise Error("The page cannot change where a platform sends to. Edit the XML.")
            case "set":
                if not plan.request.settings.keys().isdisjoint(
                    (a["name"], f"{a['module']}.{a['name']}")
                ):
                    raise Error(f"--set gives {a['name']}, and beats the config. Start without it.")
                return lambda root: edits.set_value(root, a["module"], a["name"], a["value"])
            case "connect":
                return lambda root: edits.connect(root, a["from"], a["to"])
            case "disconnect":
                return lambda root: edits.disconnect(root, a["wire"])
            case "rewire" if a["name"] in ("delay", "between"):
                return lambda root: edits.set_attribute(
                    edits.wire_at(root, a["wire"]), a["name"], a["value"]
                )
            case "show" if a["widget"] in WIDGET_TAGS and "signal" in TAGS[a["widget"]].attributes:
                return lambda root: self._show(plan, root, a["widget"], a["signal"])
            case "hide" if a["widget"] in WIDGET_TAGS:
                return lambda root: edits.remove_widget(root, a["widget"], a["signal"])
        raise Error(f"The editor cannot do {action:.60} with these values. Load the page again.")

    def _show(self, plan: Plan, root: edits.Element, tag: str, signal: str) -> None:
        if root.find("dashboard") is None:  # What the page showed by default stays on it.
            for group in plan.panel.get("groups", ()):
                for widget in (each for each in group["widgets"] if each["signals"]):
                    if (shown := (widget["kind"], widget["signals"][0]["name"])) != (tag, signal):
                        edits.add_widget(root, *shown)
        edits.add_widget(root, tag, signal)

    def _save(self, plan: Plan) -> None:
        if self._problems:
            raise Error("The config has problems, so it was not saved. Mend them, or undo.")
        running, file = self._session.rig.plan, plan.request.file
        is_new = file in running.request.texts
        if file.exists() and (is_new or read_text(file, "XML", LARGEST_FILE) != self._base):
            raise Error(
                f"{file.name} has changed on the disk, so it was not overwritten. Discard the "
                "changes here, and run the new file."
            )
        uses_crlf = file.exists() and b"\r\n" in file.read_bytes()
        plan = loading.load(plan.request)  # afresh, since a model may have changed meanwhile
        self._complete(plan)
        same = edits.behaviour(self._text) == edits.behaviour(running.texts[file])
        if not same or self._session.offer:
            self._session.check_replaceable()
        write_text(file, self._text.replace("\n", "\r\n") if uses_crlf else self._text)
        plan.request = dataclasses.replace(plan.request, texts={})
        same = edits.behaviour(self._text) == edits.behaviour(running.texts[file])
        self._base, self._plan = self._text, None
        try:
            if same and not self._session.offer:
                self._session.show(plan)
            else:
                self._session.replace(plan)
        except Error as error:
            self._plan = plan
            self._run = self._session.run_id
            raise Error(f"{file.name} is saved, but the rig runs as before. {error}") from None
        finally:
            self._watcher.settle()


def _place(arguments: dict[str, Any]) -> dict[str, str]:
    return {key: str(round(arguments[key])) for key in "xy" if key in arguments}
