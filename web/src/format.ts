// Numbers and units for people to read.

import type { Signal } from "./types";

const SUPERSCRIPTS: Record<string, string> = { "2": "²", "3": "³", "4": "⁴" };
const SYMBOLS: Record<string, string> = { degC: "°C", degF: "°F", deg: "°", Ohm: "Ω" };

export function unitText(unit: string): string {
  if (unit === "1") return "";
  return unit
    .replace("delta_degC", "K")
    .replace("delta_", "Δ")
    .replace(/[A-Za-z]+/g, (word) => SYMBOLS[word] ?? word)
    .replace(/(?<=[^\d\W])[234]/g, (digit) => SUPERSCRIPTS[digit])
    .replaceAll(".", "·");
}

/** A number with a steady count of digits, so that it does not jitter. */
export function numberText(value: number, digits = 5): string {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(Number(value.toPrecision(digits)));
  if (size === 0) return "0";
  if (size >= 1e7 || size < 1e-3) return value.toExponential(digits - 3).replace("e+", "e");
  return value.toFixed(Math.max(0, digits - 1 - Math.max(-1, Math.floor(Math.log10(size)))));
}

/** As few digits as the number needs. */
export function shortText(value: number, digits = 6): string {
  if (!Number.isFinite(value)) return "";
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
  return isPlain ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

export function durationText(microseconds: number): string {
  const units = [
    [1e6, "s"],
    [1e3, "ms"],
    [1, "µs"],
    [1e-3, "ns"],
  ] as const;
  const [size, unit] = units.find(([size]) => microseconds >= 0.9995 * size) ?? units[3];
  return `${shortText(microseconds / size, 3)} ${unit}`;
}

export const shown = (signal: Pick<Signal, "scale" | "offset">, value: number) =>
  signal.scale * value + signal.offset;

/** The value that the rig takes for one that is shown. */
export function stored(signal: Signal, value: number): number | boolean {
  if (signal.type === "Boolean") return value > 0.5;
  const own = (value - signal.offset) / signal.scale;
  return signal.type === "Real" ? own : Math.round(own);
}

/** A value that is already in the unit that is shown. */
export function valueText(signal: Signal, value: number, decimals?: number | null): string {
  if (!Number.isFinite(value)) return "–";
  if (signal.type === "Boolean") return value ? "true" : "false";
  if (signal.type !== "Real") return signal.literals[value - 1] ?? shortText(value, 16);
  return decimals == null ? numberText(value) : value.toFixed(decimals);
}
