"""Opening a model with values that are given as text, some of which only a build can take."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from om2rt._description import FILE_NAME, Variable
from om2rt._errors import Error, nearest
from om2rt._text_values import as_modifier, parse_array, parse_scalar, shape_of

if TYPE_CHECKING:
    from om2rt import Model


@dataclass
class Setting:
    """One value as the user wrote it, read against a model."""

    name: str
    value: Any
    variables: list[Variable]  # the scalar, or the elements of the array in order
    resizes: bool = False

    @property
    def needs_rebuild(self) -> bool:
        refused = [variable for variable in self.variables if variable.settable == "never"]
        refused += [variable for variable in self.variables if variable._rebuild_helps]
        refusal_helps = bool(refused) and all(v._rebuild_helps for v in refused)
        return self.resizes or self.names_literal or refusal_helps

    @property
    def names_literal(self) -> bool:
        """Whether it gives an enumeration by a name that the module does not know."""
        is_enumeration = self.variables[0].type == "Enumeration"
        return is_enumeration and any(isinstance(value, str) for value in _scalars(self.value))

    def elements(self) -> dict[str, Any]:
        return {v.name: x for v, x in zip(self.variables, _scalars(self.value), strict=True)}


def _scalars(value: Any) -> list[Any]:
    return [x for item in value for x in _scalars(item)] if isinstance(value, list) else [value]


@dataclass
class Opened:
    """A model, what was built into it, and what is left to set when it runs."""

    model: Model
    built_in: dict[str, Any] = field(default_factory=dict)
    settings: list[Setting] = field(default_factory=list)


def is_module(path: str) -> bool:
    """Tell whether MODEL is a built module's folder."""
    return os.path.isfile(os.path.join(path, FILE_NAME))


def is_config(path: str) -> bool:
    """Tell a config from a model. An existing path beats a class name."""
    return path.lower().endswith(".xml") and not os.path.isdir(path)


def open_for_settings(
    open_with: Callable[[dict[str, Any]], Model],
    given: Mapping[str, str],
    *,
    is_source: bool,
    note: Callable[[str], None],
    refuse: Callable[[str, Error], None] | None = None,
) -> Opened:
    """Open a model, and build it again with those settings that a module of it cannot take.

    `open_with` builds some values in. A bad setting goes to `refuse`, or else raises its error.
    """
    pending = dict(given)
    try:
        opened = Opened(open_with({}))
    except Error as error:
        if not pending or not is_source:
            raise
        # A model may be incomplete without them, as when the size of an array has no default.
        try:
            values = {name: as_modifier(text) for name, text in pending.items()}
            return Opened(open_with(values), values)
        except Error:
            raise error from None

    while True:
        # A name or a size may come right once another setting is built in.
        variables = opened.model.variables
        structural = {}
        for name, text in pending.items():
            with contextlib.suppress(Error):
                if (setting := read_setting(name, text, variables)).needs_rebuild and is_source:
                    structural[name] = setting
        if not structural:
            break
        note(f"{', '.join(structural)} can only be set by building the model anew.")
        for name, setting in structural.items():
            opened.built_in[setting.name] = setting.value
            del pending[name]
        opened.model = open_with(opened.built_in)

    for name, text in pending.items():
        try:
            opened.settings.append(settable(read_setting(name, text, variables)))
        except Error as error:
            if not refuse:
                raise
            refuse(name, error)
    return opened


def as_meant(text: str, variable: Variable, shape: tuple[int, ...]) -> str:
    """Return the text of a value in a config, where one number may have a decimal comma."""
    from om2rt._config.reading import pointed

    return text if shape or variable.type == "String" else pointed(text)


def settable(setting: Setting) -> Setting:
    """Return a setting if a module takes it as it is."""
    name = setting.name
    how = f"Give the model's source in place of the module, or build it with --set {name}=..."
    if setting.resizes:
        raise Error(f"{name} has {len(setting.variables)} elements in this module. {how}")
    for variable in setting.variables:
        if variable.settable == "never":
            why = variable._why_not.rstrip(".") or "the model computes it"
            advice = f" {how}" if variable._rebuild_helps else ""
            raise Error(f"{variable.name} cannot be set: {why}.{advice}")
    if setting.names_literal:
        raise Error(f"A module takes the literal of {name} as its number, from 1. {how}")
    return setting


def read_setting(name: str, text: str, variables: Mapping[str, Variable]) -> Setting:
    """Read the value of a scalar or of a whole array."""
    if name not in variables and "'" not in name:
        name = "".join(name.split())
    if name in variables:
        return Setting(name, parse_scalar(name, text, variables[name]), [variables[name]])
    elements = {}
    for candidate, variable in variables.items():
        if candidate.startswith(name + "[") and candidate.count("]") == name.count("]") + 1:
            subscripts = candidate[len(name) + 1 :].removesuffix("]").split(",")
            if all(map(str.isdigit, subscripts)):
                elements[tuple(map(int, subscripts))] = variable
    if not elements:
        hint = nearest(name, variables) or " `om2rt info` lists its parameters."
        raise Error(f"The model has no parameter or variable {name}.{hint}")
    ordered = [elements[index] for index in sorted(elements)]
    value = parse_array(name, text, ordered[0])
    shape, given = max(elements), shape_of(value) or ()
    if len(given) != len(shape):
        raise Error(
            f"{name} has the size {list(shape)}, and this value has the size {list(given)}. "
            "Give it as many dimensions."
        )
    return Setting(name, value, ordered, resizes=given != shape)
