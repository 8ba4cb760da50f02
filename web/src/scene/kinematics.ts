// Where a scene's frames are for a pose. The page's own world has z upward.

import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { type Frame, type Pose, type Scene, type Value, WORLD } from "./types";

export const UP = new Vector3(0, 0, 1);
const TINY = 1e-24;
const [x, y, z, local] = [new Vector3(), new Vector3(), new Vector3(), new Matrix4()];
const [turn, angles] = [new Quaternion(), new Euler()];

/** Sets `local` to the axes of `x` and of a vector `y` beside it, which may both be of no use. */
function spanAxes(): void {
  if (x.lengthSq() < TINY) x.set(1, 0, 0);
  z.crossVectors(x.normalize(), y);
  if (z.lengthSq() <= 1e-12 * y.lengthSq())
    z.crossVectors(x, Math.abs(x.x) > 1e-6 ? y.set(0, 1, 0) : y.set(1, 0, 0));
  local.makeBasis(x, y.crossVectors(z.normalize(), x), z);
}

export class Kinematics {
  /** Takes the scene's upward direction to z. */
  readonly upright: Matrix4;
  /** By frame: the distance to its target. */
  readonly reaches: number[];
  private readonly matrices: Matrix4[];
  private readonly moving: boolean[] = [];
  private values: Pose["values"] = [];

  constructor(private readonly scene: Pick<Scene, "frames" | "up" | "steady">) {
    const up = new Vector3(...scene.up).normalize();
    this.upright = new Matrix4().makeRotationFromQuaternion(turn.setFromUnitVectors(up, UP));
    this.matrices = scene.frames.map(() => new Matrix4());
    this.reaches = scene.frames.map(() => 0);
    const varies = (value: Value) => typeof value === "string" && !scene.steady[+value];
    for (const { parent, target, position, by } of scene.frames)
      this.moving.push(
        this.moves(parent) || this.moves(target) || [...position, ...by].some(varies),
      );
  }

  value = (value: Value): number =>
    typeof value === "number" ? value : (this.values[+value] ?? Number.NaN);

  matrix(frame: number): Matrix4 {
    return frame === WORLD ? this.upright : this.matrices[frame];
  }

  moves(frame: number): boolean {
    return frame !== WORLD && this.moving[frame];
  }

  isWithin(frame: number, outer: number): boolean {
    let each = frame;
    while (each > outer) each = this.scene.frames[each].parent;
    return each === outer;
  }

  update(values: Pose["values"]): void {
    this.values = values;
    this.scene.frames.forEach((frame, number) => {
      const parent = this.matrix(frame.parent);
      const [a, b, c] = frame.position.map((value) => frame.scale * this.value(value));
      if (frame.turn === "toward") {
        x.setFromMatrixPosition(this.matrix(frame.target));
        x.applyMatrix4(local.copy(parent).invert()).sub(y.set(a, b, c));
        this.reaches[number] = x.length();
        y.set(0, 1, 0);
        spanAxes();
      } else if (frame.turn === "like")
        local.copy(parent).invert().multiply(this.matrix(frame.target));
      else this.turn(frame);
      this.matrices[number].multiplyMatrices(parent, local.setPosition(a, b, c));
    });
  }

  private turn(frame: Frame): void {
    const by = frame.by.map(this.value);
    if (frame.turn === "none") local.identity();
    else if (frame.turn === "angles")
      local.makeRotationFromEuler(angles.set(by[0], by[1], by[2], "ZYX"));
    else if (frame.turn === "quaternion")
      local.makeRotationFromQuaternion(turn.set(by[1], by[2], by[3], by[0]).normalize());
    else {
      // Between two rows of a result a matrix is no rotation, so its axes are made square again.
      if (frame.turn === "matrix") x.set(by[0], by[3], by[6]);
      else x.fromArray(by);
      if (frame.turn === "matrix") y.set(by[1], by[4], by[7]);
      else y.fromArray(by, 3);
      spanAxes();
    }
  }
}
