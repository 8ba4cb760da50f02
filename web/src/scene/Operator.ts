// The camera. The pointer moves it within a mount, and the mount goes with a frame.

import { MathUtils, Matrix4, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type Cast, sizeOf } from "./Cast";
import { UP } from "./kinematics";
import { type Camera, type Scene, WORLD } from "./types";

const USUAL = { orbit: "Orbit", follow: "Follow", eye: "Driver" } as const;
const ANGLES = { orbit: 35, follow: 45, eye: 60 };
const ASIDE = new Vector3(0.5, -1, 0.3).normalize();
const BEHIND = new Vector3(-1, -0.25, 0.36).normalize();
const LAG = 0.25; // seconds, by which a follower's heading trails

/** The scene's own cameras, and the usual ones whose names it has not taken. */
export function camerasOf(scene: Scene): Camera[] {
  const kinds = Object.keys(USUAL) as Camera["kind"][];
  const lacking = kinds.filter((kind) => !scene.cameras.some((own) => own.name === USUAL[kind]));
  const usual = { frame: WORLD, position: [], look: [], angle: 0 };
  return [...scene.cameras, ...lacking.map((kind) => ({ ...usual, kind, name: USUAL[kind] }))];
}

export class Operator {
  readonly camera = new PerspectiveCamera();
  readonly focus = new Vector3();
  /** The size of what is looked at. */
  size = 1;
  /** Whether the user has moved it. Until then it keeps all in sight. */
  isHandled = false;
  private readonly head = new PerspectiveCamera();
  private readonly controls: OrbitControls;
  private readonly mount = new Matrix4();
  private chosen: Camera | null = null;
  private heading = 0;
  private headingTime = Number.NaN;

  constructor(element: HTMLElement, onChange: () => void) {
    this.head.up.copy(UP);
    this.controls = new OrbitControls(this.head, element);
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => {
      this.isHandled = true;
    });
  }

  get isEye(): boolean {
    return this.chosen?.kind === "eye";
  }

  /** Begins anew with a camera. One that has no frame of its own rides on `carrier`. */
  choose(camera: Camera, cast: Cast, carrier: number): void {
    const isFree = camera.frame === WORLD && camera.kind !== "orbit";
    const chosen = { ...camera, frame: isFree ? carrier : camera.frame };
    const { controls, head } = this;
    [this.chosen, this.isHandled, this.headingTime] = [chosen, false, Number.NaN];
    this.camera.fov = head.fov = chosen.angle || ANGLES[chosen.kind];
    controls.enableZoom = controls.enablePan = !this.isEye;
    controls.rotateSpeed = this.isEye ? -0.3 : 0.8;
    this.ride(cast, chosen);

    // The body alone may be a small part of its machine.
    const body = cast.bounds(cast.carrierOf(chosen.frame));
    this.size = sizeOf(body) || cast.size || 1;
    if (cast.size < 8 * this.size) this.size = Math.max(this.size, cast.size);
    const toMount = this.mount.clone().invert();
    const given = (point: number[]) =>
      point.length ? new Vector3(...point).applyMatrix4(cast.kinematics.upright) : null;
    const [position, look] = [given(chosen.position), given(chosen.look)];
    const middle = body.getCenter(new Vector3());
    if (this.isEye) {
      const above = middle.setZ(body.max.z + 0.06 * this.size).applyMatrix4(toMount);
      head.position.copy(position ?? (body.isEmpty() ? new Vector3() : above));
      const ahead = look?.sub(head.position) ?? new Vector3(1, 0, -0.12);
      controls.target.copy(head.position).add(ahead.setLength(1e-3 * this.size));
    } else {
      controls.target.copy(look ?? (body.isEmpty() ? middle : middle.applyMatrix4(toMount)));
      if (position) head.position.copy(position);
      else
        this.stepBack(
          chosen.kind === "follow" ? BEHIND : ASIDE,
          new Vector3(1, 1, 0.7).setLength(this.size),
          1.15,
        );
    }
    controls.update();
  }

  /** Goes back along a direction until a box about the target is in sight, with a margin. */
  private stepBack(direction: Vector3, box: Vector3, margin: number): void {
    const tall = Math.tan(MathUtils.degToRad(this.camera.fov) / 2) / margin;
    const right = UP.clone().cross(direction).normalize();
    const top = direction.clone().cross(right);
    const distances = Array.from({ length: 8 }, (_, i) => {
      const corner = new Vector3(...[1, 2, 4].map((bit) => (i & bit ? 0.5 : -0.5))).multiply(box);
      const aside = Math.max(
        Math.abs(corner.dot(right)) / this.camera.aspect,
        Math.abs(corner.dot(top)),
      );
      return corner.dot(direction) + aside / tall;
    });
    this.head.position
      .copy(this.controls.target)
      .addScaledVector(direction, Math.max(...distances));
  }

  private ride(cast: Cast, { kind, frame }: Camera): void {
    const { upright } = cast.kinematics;
    const whole = cast.kinematics.matrix(frame).clone().multiply(upright.clone().transpose());
    const cells = whole.elements;
    if (!cells.every(Number.isFinite)) return;
    if (kind === "eye") {
      this.mount.copy(whole);
      return;
    }
    // A body that has tipped far over has no heading, and the last one holds.
    const passed = cast.time - this.headingTime;
    if (kind === "orbit") this.heading = 0;
    else if (cells[10] > 0.4) {
      const turn = Math.atan2(-cells[4], cells[5]) - this.heading;
      const share = passed > 0 ? 1 - Math.exp(-passed / LAG) : passed === 0 && cast.time ? 0 : 1;
      this.heading += share * Math.atan2(Math.sin(turn), Math.cos(turn));
    }
    this.headingTime = cast.time;
    this.mount.makeRotationZ(this.heading).copyPosition(whole);
  }

  /** Puts the camera where it belongs for the present pose. */
  update(cast: Cast): void {
    const { camera, chosen, controls, head } = this;
    if (!chosen) return;
    this.ride(cast, chosen);
    const isLeft = chosen.kind === "orbit" && !chosen.position.length && !chosen.look.length;
    if (isLeft && !this.isHandled && !cast.kinematics.moves(chosen.frame) && !cast.room.isEmpty()) {
      cast.room.getCenter(controls.target).applyMatrix4(this.mount.clone().invert());
      this.size = sizeOf(cast.room);
      const box = cast.room.getSize(new Vector3());
      const flatness = 1 - Math.min(1, (3 * box.z) / Math.min(box.x, box.y) || 0);
      this.stepBack(
        ASIDE.clone()
          .addScaledVector(UP, 0.8 * flatness)
          .normalize(),
        box,
        1.08,
      );
      head.lookAt(controls.target);
    }
    head.updateMatrix();
    const place = this.mount.clone().multiply(head.matrix);
    place.decompose(camera.position, camera.quaternion, camera.scale);
    this.focus.copy(controls.target).applyMatrix4(this.mount);
    const distance = this.isEye ? this.size : camera.position.distanceTo(this.focus);
    camera.far = Math.max(30 * Math.max(distance, this.size), cast.hasRoad ? 700 : 0);
    camera.near = 0.02 * distance;
    camera.updateProjectionMatrix();
  }

  dispose(): void {
    this.controls.dispose();
  }
}
