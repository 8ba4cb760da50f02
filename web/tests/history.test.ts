import fc from "fast-check";
import { expect, test } from "vitest";
import { CAPACITY, History } from "../src/history";

const SEEDED = { seed: 1 };
const samples = fc.array(fc.integer({ min: -1000, max: 1000 }), {
  minLength: 2,
  maxLength: 600,
  size: "max",
});

/** Adds rows at the times first, first + 1 and so on. */
function add(history: History, first: number, columns: Record<string, number[]>) {
  const curves = Object.values(columns);
  const times = curves[0].map((_, i) => first + i);
  const numbers = Float64Array.from([...times, ...curves.flatMap((c) => [...c, ...c, ...c])]);
  const head = first + times.length;
  const rows = { tail: Math.max(0, head - CAPACITY), first, head };
  history.add({ ...rows, isUpdate: true, names: Object.keys(columns), numbers });
  return history;
}

test("thinning keeps the peaks of every bucket, in a bounded number of points", () => {
  const property = fc.property(samples, fc.integer({ min: 1, max: 40 }), (y, buckets) => {
    const end = y.length - 1;
    const [times, curve] = add(new History(), 0, { y }).envelope(["y"], 0, end, buckets);
    expect(times.length).toBeLessThanOrEqual(2 * (buckets + 2));
    expect([times[0], times.at(-1)]).toEqual([0, end]);
    for (let i = 0; i < times.length; i += 2) {
      const inside = y.slice(times[i], times[i + 1] + 1);
      const peaks = [Math.min(...inside), Math.max(...inside)];
      expect(curve.slice(i, i + 2)).toEqual(
        peaks.sort((a, b) => inside.indexOf(a) - inside.indexOf(b)),
      );
      if (i) expect(times[i]).toBe(times[i - 1] + 1);
    }
  });
  fc.assert(property, SEEDED);
});

test("a path has only points that occurred, with the extremes and the latest among them", () => {
  const property = fc.property(samples, (y) => {
    const x = y.map((_, i) => (i * 7919) % 601);
    const [across, upward] = add(new History(), 0, { x, y }).path("x", "y", 0, 10);
    expect(across.length).toBeLessThanOrEqual(5 * 11);
    expect(across.map((value) => y[x.indexOf(value)])).toEqual(upward);
    expect([Math.min(...upward), Math.max(...upward)]).toEqual([Math.min(...y), Math.max(...y)]);
    expect(across.at(-1)).toBe(x.at(-1));
  });
  fc.assert(property, SEEDED);
});

test("the ring wraps around, and a rewind takes the later rows back", () => {
  const history = add(new History(), 0, { y: Array.from({ length: CAPACITY }, (_, i) => i) });
  add(history, CAPACITY, { y: [-1, -2] });
  expect(history.envelope(["y"], 0, CAPACITY + 1, 1e6)[1].slice(-6)).toEqual([
    CAPACITY - 1,
    CAPACITY - 1,
    -1,
    -1,
    -2,
    -2,
  ]);
  add(history, 100, { y: [7] });
  expect([history.time, history.latest("y"), history.latest("other")]).toEqual([
    100,
    7,
    Number.NaN,
  ]);
});
