"""Asking the system for real-time priority, a processor and locked memory."""

from __future__ import annotations

from dataclasses import dataclass, field

from om2rt import _core, _system
from om2rt._config.reading import Node
from om2rt._rig.plan import Plan

DEFAULT_PRIORITY = 50


@dataclass
class Granted:
    """What the system has allowed, and a sentence for each thing that it has not."""

    priority: int = 0
    cpu: int | None = None
    locked_memory: bool = False
    refusals: list[str] = field(default_factory=list)


def arrange(plan: Plan, host: _core.Host, on_clock: bool) -> Granted:
    """Set the host's threads up. Off the clock a priority would only starve other programs."""
    granted = Granted()
    main, *workers = host.thread_ids()
    top = DEFAULT_PRIORITY if plan.clock["priority"] is None else plan.clock["priority"]
    granted.priority = _prioritise(main, top if on_clock else 0, granted)
    granted.cpu = _pin(main, plan.clock, granted)
    for thread, node in zip(workers, plan.threads.values(), strict=True):
        own = max(top - 1, min(top, 1)) if node["priority"] is None else node["priority"]
        _prioritise(thread, own if on_clock else 0, granted)
        _pin(thread, node, granted)
    if on_clock and plan.clock["lock-memory"]:
        try:
            _core.Host.lock_memory(True)
            granted.locked_memory = True
        except OSError:
            granted.refusals.append(
                "Locking memory is not permitted, so paging can delay a step. "
                "Set memlock to unlimited in /etc/security/limits.conf."
            )
    granted.refusals = list(dict.fromkeys(granted.refusals))
    return granted


def _prioritise(thread: int, priority: int, granted: Granted) -> int:
    try:
        _system.prioritise(thread, priority)
    except OSError:
        granted.refusals += [
            "Real-time priority is not permitted, so other programs can delay a step. "
            "Give your user an rtprio of 99 in /etc/security/limits.conf."
        ] * bool(priority)
        return 0
    return priority


def _pin(thread: int, node: Node, granted: Granted) -> int | None:
    cpu: int | None = node["cpu"]
    try:
        if cpu is not None:
            _system.pin(thread, cpu)
    except OSError:
        allowed = ", ".join(map(str, _system.cores()))
        granted.refusals.append(f"No thread can be kept on processor {cpu}. Choose from {allowed}.")
        return None
    return cpu
