import fc from "fast-check";
import { expect, test } from "vitest";
import { measure } from "../src/sound/player";
import { engineHarmonics } from "../src/sound/voices";
import type { Sound } from "../src/types";

const signals = ["0", "1", "2"].map((name) => ({ name, scale: 2, offset: 0 }));
const tyres: Sound = { kind: "tyre-sound", volume: 1, onset: 2, full: 6, signals };

test("the slip that is largest in size squeals, and a negative load is none", () => {
  expect(measure(tyres, (name) => [-5, 1.5, -2][Number(name)])).toEqual([10, 0.5]);
  const engine: Sound = { ...tyres, kind: "engine-sound", signals: signals.slice(0, 2) };
  expect(measure(engine, () => -2)).toEqual([4, 0]);
});

test("no value of a signal gives one that Web Audio refuses", () => {
  const check = (values: number[]) => {
    const [speed, level] = measure(tyres, (name) => values[Number(name)]);
    return Number.isFinite(speed) && speed >= 0 && level >= 0 && level <= 1;
  };
  fc.assert(fc.property(fc.array(fc.double(), { minLength: 3 }), check), { seed: 1 });
});

test("the firing order is the strongest, and a smooth engine has only its multiples", () => {
  for (let cylinders = 1; cylinders <= 24; cylinders++)
    for (const roughness of [0, 1]) {
      const { real, imag } = engineHarmonics(cylinders, roughness);
      const sizes = [...real].map((x, k) => Math.hypot(x, imag[k]));
      expect(sizes.indexOf(Math.max(...sizes))).toBe(cylinders);
      expect(sizes.some((x, k) => x > 0 && k % cylinders)).toBe(roughness > 0 && cylinders > 1);
    }
});
