"""A model as a Gymnasium environment."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from om2rt._description import Variable, free_inputs
from om2rt._errors import Error
from om2rt._extras import optional
from om2rt._files.signals import Floats, principal
from om2rt._formulas.arrays import evaluate
from om2rt._simulation import recording, values
from om2rt._simulation.instance import Instance
from om2rt._simulation.model import Model
from om2rt._simulation.settings import Time, length
from om2rt._studies import ranges
from om2rt._studies.metrics import read_formula
from om2rt._studies.task import make_task

Rule = str | Callable[[Instance], Any] | None


def environment(
    model: Model,
    *,
    actions: str | Iterable[str] | Mapping[str, tuple[float, float]] | None = None,
    observations: str | Iterable[str] | None = None,
    reward: Rule = None,
    terminate: Rule = None,
    randomize: Mapping[str, Any] | None = None,
    period: Time | None = None,
    **settings: Any,
) -> Any:
    """Return a `gymnasium.Env` whose actions are inputs, held for a `period`.

    `reward` and `terminate` are formulas, or functions of the instance. Each episode draws the
    values in `randomize`, and lasts until `stop`. The other `settings` are those of `simulate`.
    """
    return _environment_class()(
        model, actions, observations, (reward, terminate), randomize, period, settings
    )


@functools.cache
def _environment_class() -> type[_Episodes]:
    return type("ModelEnvironment", (_Episodes, optional("gymnasium").Env), {})


class _Episodes:
    """All of the environment but its base class, which is imported only when one is made."""

    np_random: np.random.Generator

    def __init__(
        self,
        model: Model,
        actions: Any,
        observations: str | Iterable[str] | None,
        rules: tuple[Rule, Rule],
        randomize: Mapping[str, Any] | None,
        period: Time | None,
        settings: Mapping[str, Any],
    ) -> None:
        task = make_task(model, {"interval": period, **settings}, None)
        module, plan = model._module, task.plan
        self._period = plan.interval if period is None else length(period, "period")
        self._stop = plan.stop - 1e-6 * self._period
        self._reward = _rule(model, rules[0], "reward")
        self._terminate = _rule(model, rules[1], "terminate")
        self._random = {}
        for name, given in values.check_mapping(randomize, "randomize").items():
            self._random[name] = ranges.read(ranges.varied_variable(module, name), given)

        self.instance = Instance(module, plan.settings, task.inputs)
        self.instance._begin(self.instance._plan(settings.get("parameters")))
        self.instance._count_steps(self._period)
        self._actions = _actions(self.instance, actions)
        if observations is None:
            observations = principal(module.names, list(module.names))
        self.action_names = [variable.name for variable in self._actions]
        self.observation_names = list(recording.layout(module, observations).variables)

        box = optional("gymnasium").spaces.Box
        self._low, self._high = np.array(list(self._actions.values())).T
        self.action_space = box(self._low.astype(np.float32), self._high.astype(np.float32))
        self.observation_space = box(-np.inf, np.inf, (len(self.observation_names),), np.float64)
        self._observation: Floats | None = None  # None between episodes

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode. `options["parameters"]` goes over the values that are drawn."""
        super().reset(seed=seed)  # type: ignore[misc]
        drawn = {
            name: float(spread.quantiles(self.np_random.uniform(1e-12, 1, 1))[0])
            for name, spread in self._random.items()
        }
        parameters = {
            **drawn,
            **values.check_mapping((options or {}).get("parameters"), "parameters"),
        }
        self.instance.reset(parameters)
        self._observation = self._observe()
        return self._observation.copy(), {"time": self.instance.time, "parameters": parameters}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Hold an action for one period. A model that fails truncates the episode."""
        sim, last = self.instance, self._observation
        if last is None:
            raise Error("The episode has not begun, or is over. Call reset().")
        writes = self._writes(action)
        try:
            sim.update(writes)
            if sim.terminated is None:
                sim.advance(self._period)
            observation = self._observe()
        except Error as error:
            # To call that an end would teach an agent whose rewards are costs to break the model.
            self._observation = None
            return last.copy(), 0.0, False, True, {"time": sim.time, "failure": str(error)}
        reward = float(self._reward(sim))
        has_ended = sim.terminated is not None or bool(self._terminate(sim))
        self._observation = observation if sim.terminated is None else None
        return observation.copy(), reward, has_ended, sim.time >= self._stop, {"time": sim.time}

    def _writes(self, action: ArrayLike) -> dict[str, float]:
        try:
            numbers = np.asarray_chkfinite(action, dtype=np.float64).reshape(len(self._actions))
        except (TypeError, ValueError):
            names = ", ".join(self.action_names)
            raise Error(f"An action is a number for each of {names}, not {action!r:.60}.") from None
        pairs = zip(self._actions, np.clip(numbers, self._low, self._high).tolist(), strict=True)
        return {v.name: x if v.type == "Real" else round(x) for v, x in pairs}

    def _observe(self) -> Floats:
        return np.array([self.instance[name] for name in self.observation_names], dtype=np.float64)


def _rule(model: Model, given: Rule, what: str) -> Callable[[Instance], Any]:
    if given is None:
        return lambda sim: 0
    if callable(given):
        return given
    formula = read_formula(given, what, model._module.names, over_runs=False)
    return lambda sim: evaluate(formula, sim.__getitem__)


def _actions(sim: Instance, given: Any) -> dict[Variable, tuple[float, float]]:
    """Return the variables that an agent sets, with their bounds."""
    module = sim._module
    if given is None:
        inputs = [v for v in free_inputs(module.names.values()) if v.settable == "always"]
        chosen = {v: _bounds(v) for v in inputs if v.type != "String" and not sim._is_tabled(v)}
    elif isinstance(given, Mapping):
        chosen = {}
        for name, bounds in given.items():
            for variable in module.names.select(name).variables:
                span = ranges.read(variable, tuple(bounds) if isinstance(bounds, list) else bounds)
                if not isinstance(span, ranges.Range) or span.count:
                    raise Error(f"The bounds of the action {name} are given as (low, high).")
                chosen[variable] = (span.low, span.high)
    else:
        chosen = {v: _bounds(v) for v in recording.layout(module, given).variables.values()}
    for variable in chosen:
        values.check_settable(module, variable)
        if variable.settable != "always" or sim._is_tabled(variable):
            raise Error(f"{variable.name} cannot be set during a run, so it cannot be an action.")
    if not chosen:
        raise Error(
            "The environment has no action. Declare an input, or name a parameter in actions."
        )
    return chosen


def _bounds(variable: Variable) -> tuple[float, float]:
    if variable.type == "Boolean":
        return 0, 1
    lowest = 1 if variable.type == "Enumeration" else -np.inf
    low = lowest if variable.min is None or variable.min < -1e37 else variable.min
    return low, np.inf if variable.max is None or variable.max > 1e37 else variable.max
