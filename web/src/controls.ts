// Keys and gamepads as inputs.

import { shown, stored } from "./format";
import type { Link } from "./link";
import type { KeyControl, Layout, PadControl, Signal } from "./types";

const POLL_MS = 20;

/** Where an axis from -1 to 1, or a button from 0 to 1, puts its input. */
export function padValue(control: PadControl, position: number): number {
  let share = position;
  if (control.kind === "axis") {
    const band = control.deadband ?? 0;
    share = 0.5 + (0.5 * Math.sign(position) * Math.max(0, Math.abs(position) - band)) / (1 - band);
  }
  return control.min + share * (control.max - control.min);
}

/** Where the keys of one input take it in some seconds. Opposite keys cancel each other. */
export function keyValue(keys: KeyControl[], held: KeyControl[], now: number, seconds: number) {
  const rest = keys.find((key) => key.rest !== null)?.rest;
  if (!held.length && rest == null) return now;
  const goal = held.length
    ? held.reduce((sum, key) => sum + key.value, 0) / held.length
    : (rest ?? now);
  const rate = (held[0] ?? keys[0]).rate;
  if (rate === null || !Number.isFinite(now)) return goal;
  return Math.abs(goal - now) <= rate * seconds
    ? goal
    : now + Math.sign(goal - now) * rate * seconds;
}

const keyName = (name: string) => (name === " " ? "space" : name.toLowerCase());

/** Keys belong to a field that is being typed in, or to a slider that has the focus. */
const isForField = (event: KeyboardEvent) =>
  event.target instanceof Element && event.target.matches("input:not([type=range]), select");

/** Drives a rig's inputs until the returned function is called. */
export function drive(link: Link, controls: Layout["controls"]): () => void {
  const keys = controls.filter((control) => control.kind === "key");
  const pads = controls.filter((control) => control.kind !== "key");
  const down = new Set<string>();
  const tapped = new Set<string>(); // so that a press between two polls counts
  const moving = new Map<string, number>(); // inputs that keys have taken from their rest
  const positions = new Map<PadControl, number>();
  const write = (signal: Signal, value: number) => link.write(signal.name, stored(signal, value));

  const moveByKeys = (seconds: number) => {
    for (const name of new Set(keys.map((key) => key.signals[0].name))) {
      const own = keys.filter((key) => key.signals[0].name === name);
      const held = own.filter((k) => down.has(keyName(k.press)) || tapped.has(keyName(k.press)));
      if (!held.length && !moving.has(name)) continue;
      const [signal] = own[0].signals;
      const now = moving.get(name) ?? shown(signal, link.history.latest(name));
      const next = keyValue(own, held, now, seconds);
      if (next !== now) write(signal, next);
      if (held.length || next !== now) moving.set(name, next);
      else moving.delete(name);
    }
    tapped.clear();
  };

  // A gamepad acts only as it moves, so one that lies idle does not fight the sliders.
  const moveByPad = () => {
    const pad = navigator.getGamepads?.().find((each) => each?.connected);
    for (const control of pads) {
      const position =
        control.kind === "axis" ? pad?.axes[control.number] : pad?.buttons[control.number]?.value;
      const value = padValue(control, position ?? 0);
      if (value !== (positions.get(control) ?? padValue(control, 0)))
        write(control.signals[0], value);
      positions.set(control, value);
    }
  };

  let before = performance.now();
  const poll = () => {
    const now = performance.now();
    const phase = link.state.status?.phase;
    if (phase === "running" || phase === "paused") {
      moveByKeys(Math.min(now - before, 1000) / 1000);
      moveByPad();
    }
    before = now;
  };
  const press = (event: KeyboardEvent) => {
    const name = keyName(event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || isForField(event)) return;
    if (!keys.some((key) => keyName(key.press) === name)) return;
    event.preventDefault();
    down.add(name);
    tapped.add(name);
  };

  const ending = new AbortController();
  const options = { signal: ending.signal };
  addEventListener("keydown", press, options);
  addEventListener("keyup", (event) => down.delete(keyName(event.key)), options);
  addEventListener("blur", () => down.clear(), options);
  const timer = setInterval(poll, POLL_MS);
  const unwatch = link.watch(keys.map((key) => key.signals[0].name));
  return () => {
    ending.abort();
    clearInterval(timer);
    unwatch();
  };
}
