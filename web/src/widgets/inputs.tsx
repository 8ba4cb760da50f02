// The widgets that set a value.

import { useEffect, useState } from "react";
import { Field } from "../Field";
import { shortText, stored, unitText } from "../format";
import { useValue } from "../hooks";
import { link } from "../link";
import type { Signal, Widget } from "../types";

const ECHO_MS = 700; // for which a control shows the user's value rather than the rig's

export interface WidgetProps {
  widget: Widget;
  isOnScreen: boolean;
}

export const titleOf = (widget: Widget) => widget.label ?? widget.signals[0].label;

/** Sends a value. One that only shapes the initial values needs a reset. */
function send(signal: Signal, value: number | boolean | string): void {
  if (signal.settable === "start") link.ask("reset", { values: { [signal.name]: value } });
  else link.write(signal.name, value);
}

/** The value to show, and a function that shows another at once. */
function useSetting(signal: Signal, isOnScreen: boolean): [number, (value: number) => void] {
  const live = useValue(signal, isOnScreen);
  const [own, setOwn] = useState<{ value: number } | null>(null);
  useEffect(() => {
    const timer = own ? setTimeout(() => setOwn(null), ECHO_MS) : undefined;
    return () => clearTimeout(timer);
  }, [own]);
  return [own ? own.value : live, (value) => setOwn({ value })];
}

/** A field for a number in the unit that is shown, or for one with its own unit, as in "3 bar". */
export function NumberField(props: { signal: Signal; value: number; label: string }) {
  const { signal, value, label } = props;
  const commit = (text: string) => {
    const number = Number(text.replace(/^(\s*[-+]?\d+),(?!\d{3}\s*$)/, "$1."));
    if (!text.trim()) return;
    send(signal, Number.isFinite(number) && signal.type === "Real" ? stored(signal, number) : text);
  };
  return <Field label={label} text={shortText(value)} onCommit={commit} />;
}

export function Slider({ widget, isOnScreen }: WidgetProps) {
  const [signal] = widget.signals;
  const [value, show] = useSetting(signal, isOnScreen);
  const [min, max] = [widget.min ?? signal.min, widget.max ?? signal.max];
  const fine = signal.type === "Real" ? 10 ** Math.floor(Math.log10((max - min) / 200)) : 1;
  const title = titleOf(widget);
  const move = (next: number) => {
    show(next);
    send(signal, stored(signal, next));
  };
  return (
    <div className="slider">
      <Caption widget={widget} />
      <span className="entry">
        <NumberField signal={signal} value={value} label={`Value of ${title}`} />
        <span className="unit">{unitText(signal.unit)}</span>
      </span>
      <input
        type="range"
        aria-label={title}
        {...{ min, max }}
        step={widget.increment ?? fine}
        value={Number.isFinite(value) ? value : min}
        onChange={(event) => move(event.target.valueAsNumber)}
      />
      <span className="end">{shortText(min, 4)}</span>
      <span className="end">{shortText(max, 4)}</span>
    </div>
  );
}

export function Toggle(props: { signal: Signal; label: string; isOnScreen: boolean }) {
  const [value, show] = useSetting(props.signal, props.isOnScreen);
  const flip = () => {
    show(value === 1 ? 0 : 1);
    send(props.signal, value !== 1);
  };
  return (
    <button
      type="button"
      role="switch"
      aria-label={props.label}
      aria-checked={value === 1}
      onClick={flip}
    />
  );
}

export function Choice(props: { signal: Signal; label: string; isOnScreen: boolean }) {
  const { signal } = props;
  const [value, show] = useSetting(signal, props.isOnScreen);
  const length = Math.min(signal.max - signal.min + 1, 1000);
  const numbers = Array.from({ length }, (_, i) => signal.min + i);
  const choose = (next: number) => {
    show(next);
    send(signal, next);
  };
  return (
    <select
      aria-label={props.label}
      value={String(value)}
      onChange={(event) => choose(Number(event.target.value))}
    >
      {!numbers.includes(value) && <option value={String(value)}>{shortText(value)}</option>}
      {numbers.map((number) => (
        <option key={number} value={number}>
          {signal.literals[number - 1] ?? number}
        </option>
      ))}
    </select>
  );
}

export function Selector({ widget, isOnScreen }: WidgetProps) {
  const Control = widget.kind === "switch" ? Toggle : Choice;
  return (
    <div className="line">
      <Caption widget={widget} />
      <Control signal={widget.signals[0]} label={titleOf(widget)} isOnScreen={isOnScreen} />
    </div>
  );
}

export function Caption({ widget }: { widget: Widget }) {
  const [signal] = widget.signals;
  const resets = signal.settable === "start" && widget.kind !== "readout";
  const about = [widget.label ? "" : signal.description, resets ? "A change resets the run" : ""];
  return (
    <span className="caption" title={`${signal.name}\n${signal.description}`}>
      <b>{titleOf(widget)}</b>
      <small>{about.filter(Boolean).join(". ")}</small>
    </span>
  );
}
