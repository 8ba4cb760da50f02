import fc from "fast-check";
import { Matrix4, Vector3 } from "three";
import { expect, test } from "vitest";
import { dxfColor, dxfTriangles } from "../src/scene/dxf";
import { Kinematics } from "../src/scene/kinematics";
import { SOLIDS } from "../src/scene/solids";
import { type Frame, WORLD } from "../src/scene/types";

const seeded = { seed: 1 };
const number = fc.integer({ min: -3000, max: 3000 }).map((n) => n / 1000);
const vector = fc.tuple(number, number, number);

function placed(frames: Partial<Frame>[], values: number[] = [], up = [0, 0, 1]) {
  const usual = { parent: WORLD, position: [0, 0, 0], by: [], target: WORLD, scale: 1, name: "" };
  const whole = frames.map((frame): Frame => ({ ...usual, turn: "none", ...frame }));
  const kinematics = new Kinematics({ frames: whole, up, steady: [false, true] });
  kinematics.update(values);
  return kinematics;
}

function expectNear(found: Iterable<number>, expected: Iterable<number>) {
  expect([...found]).toEqual([...expected].map((x) => expect.closeTo(x, 9)));
}

test("angles turn about the fixed x, y and z, and a matrix is read by rows", () => {
  const check = ([roll, pitch, yaw]: number[]) => {
    const turned = new Matrix4()
      .makeRotationZ(yaw)
      .multiply(new Matrix4().makeRotationY(pitch))
      .multiply(new Matrix4().makeRotationX(roll));
    const rows = [0, 1, 2].flatMap((row) => [0, 4, 8].map((at) => turned.elements[at + row]));
    const found = placed([
      { turn: "angles", by: [roll, pitch, yaw] },
      { turn: "matrix", by: rows },
      { parent: 0, turn: "like", target: 1 },
    ]);
    for (const frame of [0, 1, 2]) expectNear(found.matrix(frame).elements, turned.elements);
  };
  fc.assert(fc.property(vector, check), seeded);
});

test("a frame that aims reaches its target, wherever that is", () => {
  const check = (from: number[], to: number[], angles: number[]) => {
    const found = placed([
      { position: from, turn: "angles", by: angles },
      { position: to },
      { parent: 0, turn: "toward", target: 1 },
    ]);
    expectNear(new Vector3(found.reaches[2], 0, 0).applyMatrix4(found.matrix(2)), to);
    expect(found.matrix(2).determinant()).toBeCloseTo(1, 9);
  };
  fc.assert(fc.property(vector, vector, vector, check), seeded);
  for (const to of [
    [0, 0, 0],
    [0, 2, 0],
    [-1, 0, 0],
  ])
    check([0, 0, 0], to, [0, 0, 0]);
});

test("a scene's own upward axis becomes z, and only what follows a signal moves", () => {
  const frames: Partial<Frame>[] = [
    { position: [1, "0", 0], turn: "quaternion", by: [2, 0, 0, 2] },
    { parent: 0, position: [1, 0, 0], scale: 3 },
    { position: ["1", 0, 0] },
  ];
  const found = placed(frames, [5, 7], [0, 1, 0]);
  expectNear(new Vector3().applyMatrix4(found.matrix(1)), [1, 0, 8]);
  expect([0, 1, 2].map((frame) => found.moves(frame))).toEqual([true, true, false]);
});

test.each([
  ["box", [2, 0.4, 0.2]],
  ["sphere", [2, 0.4, 0.2]],
  ["cylinder", [2, 0.4, 0.2]],
  ["cone", [2, 0.4, 0.2]],
  ["pipe", [2, 0.4, 0.2]],
  ["beam", [2.4, 0.4, 0.2]],
  ["prism", [3, 0.4, 1]],
] as const)("a %s has its size, and its faces look outward", (kind, size) => {
  const points = [0, 0, 3, 0, 3, 1, 0, 1];
  const solid = SOLIDS[kind]({ length: 2, width: 0.4, height: 0.2, extra: 0, points });
  solid.computeBoundingBox();
  const found = solid.boundingBox?.getSize(new Vector3()).toArray();
  expect(found).toEqual(size.map((x) => expect.closeTo(x, 2)));
  const corners = (solid.index ? solid.toNonIndexed() : solid).getAttribute("position");
  const at = (i: number) => new Vector3().fromBufferAttribute(corners, i);
  let volume = 0;
  for (let i = 0; i < corners.count; i += 3) volume += at(i).dot(at(i + 1).cross(at(i + 2))) / 6;
  expect(volume).toBeGreaterThan(0.2 * size[0] * size[1] * size[2]);
});

test.each([0, 4, 20, 200])(
  "a tyre with %i lugs fills its size and leaves the rim free",
  (extra) => {
    const solid = SOLIDS.tyre({ length: 0.6, width: 1.6, height: 1.6, extra, points: [0.45] });
    const corners = solid.getAttribute("position");
    const all = Array.from({ length: corners.count }, (_, i) =>
      new Vector3().fromBufferAttribute(corners, i),
    );
    const radii = all.map((corner) => Math.hypot(corner.y, corner.z));
    expect(Math.min(...radii)).toBeCloseTo(0.45 * 0.8);
    expect(Math.max(...radii)).toBeCloseTo(0.8);
    expect(Math.max(...all.map((corner) => Math.abs(corner.x)))).toBeCloseTo(0.3);
  },
);

test("a DXF face with four corners is two triangles, in a colour of the palette", () => {
  const text = "0|LINE|10|9|0|3DFACE| 62|30|11|1|12|1|22|1|13|0|23|1|0|EOF".replaceAll("|", "\r\n");
  expect([...dxfTriangles(text)]).toEqual([
    [30, [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0]],
  ]);
  expect([1, 10, 90, 170, 255].map((n) => dxfColor(n)?.getHexString())).toEqual([
    "ff0000",
    "ff0000",
    "00ff00",
    "0000ff",
    "ffffff",
  ]);
  expect(dxfColor(256)).toBeNull();
});
