// Shapes that stay in a corner of the view wherever the camera goes: a motion platform.

import {
  Color,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  PerspectiveCamera,
  Vector3,
  type WebGLRenderer,
  Scene as World,
} from "three";
import { Cast } from "./Cast";
import { UP } from "./kinematics";
import type { Pose, Scene } from "./types";

const FROM = new Vector3(-0.62, -1, 0.3).normalize(); // behind and to the right, like a follower
const ANGLE = 24;
const MARGIN = 10; // pixels

/** Returns a scene without the shapes that are aside, and one with only those if there are any. */
export function split(scene: Scene): [Scene, Scene | null] {
  const isAside: boolean[] = [];
  for (const frame of scene.frames) isAside.push(frame.aside || isAside[frame.parent] === true);
  const part = (wanted: boolean) => ({
    ...scene,
    shapes: scene.shapes.filter((shape) => (isAside[shape.frame] === true) === wanted),
  });
  return [part(false), part(true).shapes.length ? part(true) : null];
}

export class Aside {
  readonly cast: Cast;
  private readonly world = new World();
  private readonly camera = new PerspectiveCamera(ANGLE, 1);
  private isAimed = false;

  constructor(scene: Scene) {
    this.cast = new Cast(scene);
    const [air, sun] = [new HemisphereLight(0xf2f6ff, 0x8a8d94, 1.6), new DirectionalLight()];
    air.position.copy(UP);
    sun.position.set(-0.2, -0.7, 0.7);
    sun.intensity = 1.9;
    this.camera.up.copy(UP);
    this.world.add(air, sun, this.cast.group);
  }

  setTheme(isDark: boolean): void {
    this.world.background = new Color(isDark ? "#2b3442" : "#f7f9fc");
  }

  /** The camera stands still, so that all that moves is the platform. */
  private aim(): void {
    const { camera, cast } = this;
    const middle = cast.room.getCenter(new Vector3());
    const radius = 0.56 * Math.max(...cast.room.getSize(new Vector3()));
    const distance = radius / Math.sin(MathUtils.degToRad(ANGLE / 2));
    camera.position.copy(middle).addScaledVector(FROM, 1.14 * distance);
    camera.lookAt(middle.addScaledVector(UP, -0.12 * radius));
    Object.assign(camera, { near: 0.2 * distance, far: 3 * distance }).updateProjectionMatrix();
    this.isAimed = true;
  }

  /** Draws over the lower right corner of a picture. */
  draw(renderer: WebGLRenderer, pose: Pose, width: number, height: number): void {
    this.cast.show(pose);
    if (!this.isAimed) this.aim();
    const side = Math.round(Math.min(0.42 * height, 0.28 * width, 420));
    const corner = [width - side - MARGIN, MARGIN, side, side] as const;
    renderer.setViewport(...corner);
    renderer.setScissor(...corner);
    renderer.setScissorTest(true);
    renderer.render(this.world, this.camera);
    renderer.setScissorTest(false);
    renderer.setViewport(0, 0, width, height);
  }
}
