import { expect, test } from "vitest";
import { keyValue, padValue } from "../src/controls";
import { durationText, numberText, unitText } from "../src/format";
import type { KeyControl, PadControl } from "../src/types";

test("an axis is centred inside its deadband, and reaches both ends", () => {
  const axis: PadControl = {
    kind: "axis",
    signals: [],
    number: 0,
    min: 10,
    max: 30,
    deadband: 0.2,
  };
  const values = [-1, -0.2, 0.1, 0.6, 1].map((position) => padValue(axis, position));
  expect(values).toEqual([10, 20, 20, 25, 30].map((value) => expect.closeTo(value)));
  expect(padValue({ ...axis, kind: "button" }, 0.25)).toBe(15);
});

test("keys move an input at their rate, cancel each other, and let it return to rest", () => {
  const left: KeyControl = { kind: "key", signals: [], press: "a", value: -1, rest: 0, rate: 2 };
  const right = { ...left, press: "d", value: 1 };
  const both = [left, right];
  expect(keyValue(both, [right], 0, 0.25)).toBe(0.5);
  expect(keyValue(both, [right], 0.9, 0.25)).toBe(1);
  expect(keyValue(both, both, 0, 0.25)).toBe(0);
  expect(keyValue(both, [], -1, 0.25)).toBe(-0.5);
  expect(keyValue([{ ...left, rest: null }], [], -0.3, 1)).toBe(-0.3);
});

test("units and numbers read as engineers write them", () => {
  expect(["kg.m2", "degC", "m3/s", "1", "1/s"].map(unitText)).toEqual([
    "kg·m²",
    "°C",
    "m³/s",
    "",
    "1/s",
  ]);
  expect([1234.567, -0.5, 1.6e7].map((value) => numberText(value))).toEqual([
    "1234.6",
    "-0.50000",
    "1.60e7",
  ]);
  expect([0.25, 999.9, 12500].map(durationText)).toEqual(["250 ns", "1 ms", "12.5 ms"]);
});
