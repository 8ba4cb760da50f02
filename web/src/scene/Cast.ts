// All shapes of a scene, the room that they have taken so far, and the ground under them.

import { Box3, Group, type Object3D, Vector3 } from "three";
import { Figure } from "./Figure";
import { Kinematics } from "./kinematics";
import { loadMesh } from "./meshes";
import { type Pose, type Scene, WORLD } from "./types";

const FURTHEST = 3; // times its first size: what goes beyond has left, and the view does not grow
const SINKING = 0.05; // of the size: a tyre may be so far below the ground

export const sizeOf = (box: Box3) => (box.isEmpty() ? 0 : box.getSize(new Vector3()).length());

export class Cast {
  readonly group = new Group();
  readonly kinematics: Kinematics;
  readonly room = new Box3();
  /** The diagonal of the room at first. */
  size = 0;
  time = 0;
  private readonly figures: Figure[];
  private lowered = 0;

  constructor(readonly scene: Scene) {
    this.kinematics = new Kinematics(scene);
    this.figures = scene.shapes.map((shape) => new Figure(shape));
    for (const figure of this.figures) this.group.add(figure.object);
  }

  /** Loads the meshes, and returns what went wrong. */
  async load(): Promise<string[]> {
    const files = new Map<string, Promise<Object3D>>();
    const loads = this.figures.map(async (figure) => {
      const { file } = figure.shape;
      if (file && !files.has(file)) files.set(file, loadMesh(file));
      if (file) figure.fill((await files.get(file)) as Object3D);
    });
    const failures = (await Promise.allSettled(loads)).filter((end) => end.status === "rejected");
    return [...new Set(failures.map((failure) => failure.reason.message))];
  }

  get ground(): number | null {
    const { ground } = this.scene;
    return ground === "none" ? null : ground === "auto" ? this.lowered : ground;
  }

  get hasRoad(): boolean {
    return this.scene.shapes.some((shape) => shape.kind === "road" || shape.kind === "terrain");
  }

  show(pose: Pose): void {
    this.time = pose.time;
    this.kinematics.update(pose.values);
    for (const figure of this.figures) figure.update(this.kinematics);
    const now = this.bounds(WORLD);
    this.size ||= sizeOf(now);
    if (sizeOf(now.clone().union(this.room)) > FURTHEST * this.size) return;
    const allowed = this.lowered ? 0 : SINKING * Math.min(this.size, 4 * (now.max.z - now.min.z));
    if (now.min.z < this.lowered - allowed) this.lowered = now.min.z - 2 * SINKING * this.size;
    this.room.union(now);
  }

  /** Returns the box of what moves within a frame, with the scenery of a like size around it. */
  bounds(frame: number): Box3 {
    const { kinematics } = this;
    const within = this.figures.filter(
      ({ shape }) => shape.kind !== "arrow" && kinematics.isWithin(shape.frame, frame),
    );
    const box = new Box3();
    for (const each of within) if (kinematics.moves(each.shape.frame)) box.union(each.bounds());
    const near = box.clone().expandByScalar(2 * sizeOf(box));
    for (const each of within)
      if (near.isEmpty() || near.containsBox(each.bounds())) box.union(each.bounds());
    return box;
  }

  /** Returns the frame that a camera can ride on for a shape: its body, where it has one. */
  carrierOf(frame: number): number {
    const { frames } = this.scene;
    let each = frame;
    while (each !== WORLD && !frames[each].name && this.kinematics.moves(frames[each].parent))
      each = frames[each].parent;
    return each;
  }

  /** That of the largest shape that moves. */
  mainCarrier(): number {
    let [best, largest] = [WORLD, 0];
    for (const figure of this.figures) {
      const { frame, kind } = figure.shape;
      const { x, y, z } = figure.bounds().getSize(new Vector3());
      if (kind !== "arrow" && this.kinematics.moves(frame) && x * y * z > 1.01 * largest)
        [best, largest] = [frame, x * y * z];
    }
    return this.carrierOf(best);
  }

  dispose(): void {
    this.group.removeFromParent();
    for (const figure of this.figures) figure.dispose();
  }
}
