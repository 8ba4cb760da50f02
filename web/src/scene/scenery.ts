// The sky, the ground, the lights and the roads.

import {
  BackSide,
  BufferGeometry,
  CanvasTexture,
  CatmullRomCurve3,
  Color,
  DirectionalLight,
  DoubleSide,
  Float32BufferAttribute,
  Fog,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type PerspectiveCamera,
  PlaneGeometry,
  RepeatWrapping,
  type Scene,
  SphereGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import { UP } from "./kinematics";

const THEMES = {
  light: { zenith: "#8db7ea", horizon: "#e3edf8", ground: "#e8eef7" },
  dark: { zenith: "#0b1019", horizon: "#242e3d", ground: "#3d4859" },
};
const TO_SUN = new Vector3(-0.3, -0.5, 0.82).normalize();
const CELLS = 10; // in one tile of the ground
const DASH = 9; // metres from one dash on a road to the next

export function painted(
  size: number,
  paint: (pen: CanvasRenderingContext2D) => void,
): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  paint(canvas.getContext("2d") as CanvasRenderingContext2D);
  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.colorSpace = SRGBColorSpace;
  texture.anisotropy = 8;
  return texture;
}

export function grid(pen: CanvasRenderingContext2D): void {
  const size = pen.canvas.width;
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, size, size);
  for (let line = 0; line <= CELLS; line++) {
    const [at, width] = [(line * size) / CELLS, line % CELLS ? 1.5 : 3];
    pen.fillStyle = line % CELLS ? "#dadde2" : "#c0c5cd";
    pen.fillRect(at - width / 2, 0, width, size);
    pen.fillRect(0, at - width / 2, size, width);
  }
}

export function road(points: number[], isSmooth: boolean, width: number, lanes: number): Mesh {
  let line = points.flatMap((_, i) => (i % 3 ? [] : [new Vector3().fromArray(points, i)]));
  const isLoop = line.length > 3 && line[0].equals(line[line.length - 1]);
  if (isSmooth && line.length > 2 && line.length < 2000)
    line = new CatmullRomCurve3(isLoop ? line.slice(0, -1) : line, isLoop).getPoints(
      16 * line.length,
    );
  const [places, marks, triangles]: number[][] = [[], [], []];
  let travelled = 0;
  line.forEach((point, i) => {
    const before = line[i - 1] ?? (isLoop ? line[line.length - 2] : point);
    const after = line[i + 1] ?? (isLoop ? line[1] : point);
    const side = after
      .clone()
      .sub(before)
      .cross(UP)
      .setLength(width / 2);
    travelled += i ? point.distanceTo(before) : 0;
    places.push(...point.clone().sub(side), ...point.clone().add(side));
    marks.push(0, travelled / DASH, 1, travelled / DASH);
    if (i) triangles.push(2 * i - 2, 2 * i - 1, 2 * i, 2 * i - 1, 2 * i + 1, 2 * i);
  });
  const geometry = new BufferGeometry().setIndex(triangles);
  geometry.setAttribute("position", new Float32BufferAttribute(places, 3));
  geometry.setAttribute("uv", new Float32BufferAttribute(marks, 2)).computeVertexNormals();
  const map = painted(512, (pen) => {
    const stripe = 512 * Math.min(0.14 / width, 0.03);
    pen.fillStyle = "#545a63";
    pen.fillRect(0, 0, 512, 512);
    pen.fillStyle = "#eceef0";
    for (const at of [stripe, 512 - 2 * stripe]) pen.fillRect(at, 0, stripe, 512);
    for (let lane = 1; lane < lanes; lane++)
      pen.fillRect((512 * lane) / lanes - stripe / 2, 0, stripe, 190);
  });
  const surface = new Mesh(geometry, new MeshLambertMaterial({ map, side: DoubleSide }));
  surface.receiveShadow = true;
  return surface;
}

export class Scenery {
  private readonly sun = new DirectionalLight(0xfff6ea, 1.9);
  private readonly lamp = new DirectionalLight(0xffffff, 0.55); // at the camera
  private readonly fog = new Fog(0);
  private readonly tiles = painted(1024, grid);
  // Neither hides anything, so a shape that sinks into the ground can still be seen.
  private readonly sky = new Mesh(
    new SphereGeometry(1, 24, 32).rotateX(Math.PI / 2),
    new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false, depthWrite: false }),
  );
  private readonly ground = new Mesh(
    new PlaneGeometry(2, 2, 16, 16),
    new MeshLambertMaterial({ map: this.tiles, depthWrite: false }),
  );

  constructor(world: Scene, shadowSize: number) {
    const air = new HemisphereLight(0xf2f6ff, 0x8a8d94, 1.35);
    air.position.copy(UP);
    this.sun.castShadow = this.ground.receiveShadow = true;
    this.sun.shadow.mapSize.setScalar(shadowSize);
    this.sun.shadow.radius = 2;
    this.sun.shadow.intensity = 0.8;
    [this.sky.renderOrder, this.ground.renderOrder] = [-2, -1];
    world.fog = this.fog;
    world.add(air, this.sun, this.sun.target, this.lamp, this.sky, this.ground);
  }

  setColors(isDark: boolean, ground: number[]): void {
    const theme = THEMES[isDark ? "dark" : "light"];
    const [horizon, zenith] = [new Color(theme.horizon), new Color(theme.zenith)];
    const places = this.sky.geometry.getAttribute("position");
    const shades = Array.from({ length: places.count }, (_, i) =>
      horizon.clone().lerp(zenith, Math.min(1, 2.2 * Math.max(0, places.getZ(i)))),
    );
    const colors = shades.flatMap((shade) => shade.toArray());
    this.sky.geometry.setAttribute("color", new Float32BufferAttribute(colors, 3));
    this.fog.color.copy(horizon);
    const { color } = this.ground.material;
    if (!ground.length) color.set(theme.ground);
    else
      color
        .setRGB(ground[0], ground[1], ground[2], SRGBColorSpace)
        .multiplyScalar(isDark ? 0.3 : 1);
  }

  /** Arranges all around what the camera looks at. `reach` is how far shadows are needed. */
  arrange(
    camera: PerspectiveCamera,
    focus: Vector3,
    reach: number,
    cell: number,
    height: number | null,
  ) {
    const { sun, ground, sky } = this;
    const eye = camera.position;
    [this.fog.near, this.fog.far] = [0.12 * camera.far, 0.6 * camera.far];
    sky.position.copy(eye);
    sky.scale.setScalar(0.9 * camera.far);
    this.lamp.position.set(0.3, 0.2, 1).applyQuaternion(camera.quaternion);

    // The ground moves with the camera by whole tiles, so that it seems to have no end.
    const tile = CELLS * cell;
    const count = Math.ceil(camera.far / tile) + 1;
    ground.visible = height !== null;
    ground.position.set(
      ...([eye.x, eye.y].map((x) => tile * Math.round(x / tile)) as [number, number]),
      height ?? 0,
    );
    ground.scale.set(count * tile, count * tile, 1);
    this.tiles.repeat.setScalar(2 * count);

    // The shadows' box changes in steps, or their edges would shimmer.
    const half = 1.25 ** Math.ceil(Math.log(reach) / Math.log(1.25));
    const depth = 4 * half + Math.abs(focus.z - (height ?? focus.z)) / TO_SUN.z;
    sun.target.position.copy(focus);
    sun.position.copy(focus).addScaledVector(TO_SUN, 2 * half);
    Object.assign(sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half });
    Object.assign(sun.shadow.camera, { near: 0, far: depth }).updateProjectionMatrix();
    sun.shadow.normalBias = (4 * half) / sun.shadow.mapSize.x;
  }
}
