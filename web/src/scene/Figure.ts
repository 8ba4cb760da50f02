// One shape of a scene, as it is drawn.

import {
  Box3,
  type Color,
  DoubleSide,
  Group,
  Loader,
  type Material,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SRGBColorSpace,
  Vector3,
} from "three";
import type { Kinematics } from "./kinematics";
import { partsOf } from "./meshes";
import { road } from "./scenery";
import { SOLIDS } from "./solids";
import { terrain } from "./terrain";
import type { Shape } from "./types";

// A shape that changes its size is stretched, and made anew beyond this factor.
const STRETCH: Partial<Record<Shape["kind"], number>> = { spring: 1.15, arrow: 1.05 };
const ROUND = ["cylinder", "cone", "pipe", "torus", "tyre", "gearwheel", "spring", "arrow"];
const [own, box, middle, half] = [new Matrix4(), new Box3(), new Vector3(), new Vector3()];

function paint(opacity: number): MeshStandardMaterial {
  const clear = { opacity, transparent: opacity < 1, depthWrite: opacity === 1 };
  return new MeshStandardMaterial({ roughness: 0.48, metalness: 0.08, ...clear });
}

export class Figure {
  readonly object = new Group();
  private readonly material: MeshStandardMaterial;
  private readonly mark = paint(1);
  private readonly extent = new Box3();
  private solid: Mesh | null = null;
  private made: number[] = []; // the size and the extra number of the solid
  private laid: number[] | null = null; // the corners of the terrain

  constructor(readonly shape: Shape) {
    this.material = paint(shape.opacity);
    if (shape.kind === "tyre") this.material.roughness = 0.9;
    this.object.matrixAutoUpdate = false;
    this.object.userData.figure = this;
    const [isSmooth, width] = shape.size.map(Number);
    if (shape.kind === "road")
      this.object.add(road(shape.points, isSmooth > 0, width, Number(shape.extra)));
  }

  private show(object: Object3D): void {
    this.extent.setFromObject(object);
    for (const part of partsOf(object)) {
      part.castShadow = this.shape.opacity > 0.5;
      part.receiveShadow = true;
    }
    this.object.clear().add(object);
  }

  /** Takes the triangles of a mesh. Its own colours come before that of the shape. */
  fill(mesh: Object3D): void {
    const { colors, file, opacity } = this.shape;
    const repaint = (given: Material & { color?: Color; map?: unknown }) => {
      const listed = Object.hasOwn(colors, given.name) ? colors[given.name] : null;
      const isOwn = given.name && given.name !== Loader.DEFAULT_MATERIAL_NAME;
      const isPainted = /\.(dae|dxf)$/i.test(file) && isOwn && !given.map && given.color;
      const material = listed || isPainted ? paint(opacity * (listed?.[3] ?? 1)) : this.material;
      if (listed) material.color.setRGB(listed[0], listed[1], listed[2], SRGBColorSpace);
      else if (isPainted) material.color.copy(isPainted);
      return Object.assign(material, { side: DoubleSide });
    };
    const copy = mesh.clone();
    for (const part of partsOf(copy))
      part.material = Array.isArray(part.material)
        ? part.material.map(repaint)
        : repaint(part.material);
    for (const light of copy.getObjectsByProperty("isLight", true)) light.removeFromParent();
    this.show(copy);
  }

  update(kinematics: Kinematics): void {
    const { shape, object } = this;
    const frame = kinematics.matrix(shape.frame);
    const size = shape.size.map(kinematics.value);
    if (shape.reaches) size[0] = kinematics.reaches[shape.frame];
    if (shape.kind === "spring") size[2] ||= 0.12 * size[1];
    if (shape.kind === "gearwheel") size[2] = size[1];
    if (shape.kind === "road") size.fill(1);
    if (shape.kind === "terrain" && shape.points !== this.laid) {
      this.dispose();
      this.laid = shape.points;
      object.clear().add(terrain(shape.points, Number(shape.extra)));
    }
    object.visible =
      size.every((x) => Math.abs(x) > 1e-9 && Math.abs(x) < 1e12) &&
      frame.elements.every(Number.isFinite);
    if (!object.visible) return;

    const [red, green, blue] = shape.color.map(
      (value) => kinematics.value(value) / shape.full || 0,
    );
    this.material.color.setRGB(red, green, blue, SRGBColorSpace);
    this.mark.color.set(red + green + blue < 1 ? 0xd8dce2 : 0x22262c);
    const [x, y, z] = this.fit(size, kinematics.value(shape.extra) || 0);
    own.makeScale(x, y, z).setPosition(shape.centred ? 0 : size[0] / 2, 0, 0);
    object.matrix.multiplyMatrices(frame, own);
    object.matrixWorldNeedsUpdate = true;
  }

  /** Returns the scale that gives it a size. */
  private fit(size: number[], extra: number): number[] {
    const { kind, points } = this.shape;
    if (kind === "mesh" || kind === "road" || kind === "terrain") return size;
    const most = STRETCH[kind] ?? 2;
    const isNear = (x: number, i: number) =>
      Math.abs(Math.log(Math.abs(x) / this.made[i])) < Math.log(most);
    if (!size.every(isNear) || extra !== this.made[3]) {
      const [length, width, height] = size.map(Math.abs);
      const geometry = SOLIDS[kind]({ length, width, height, extra, points });
      this.solid?.geometry.dispose();
      this.solid = new Mesh(
        geometry,
        geometry.groups.length ? [this.material, this.mark] : this.material,
      );
      this.made = [length, width, height, extra];
      this.show(this.solid);
    }
    return size.map((x, i) => x / this.made[i]);
  }

  /** Returns a box around it, which lasts until the next call. A round shape's stays close. */
  bounds(): Box3 {
    if (!this.object.visible || this.extent.isEmpty()) return box.makeEmpty();
    const cells = this.object.matrix.elements;
    const [x, y, z] = this.extent.getSize(half).toArray();
    const along = (row: number) => {
      const [a, b, c] = [x * cells[row], y * cells[4 + row], z * cells[8 + row]].map(Math.abs);
      if (this.shape.kind === "sphere") return Math.hypot(a, b, c);
      return a + (ROUND.includes(this.shape.kind) ? Math.hypot(b, c) : b + c);
    };
    this.extent.getCenter(middle).applyMatrix4(this.object.matrix);
    return box.setFromCenterAndSize(middle, half.set(along(0), along(1), along(2)));
  }

  dispose(): void {
    for (const part of partsOf(this.object)) {
      part.geometry.dispose();
      for (const material of [part.material].flat() as MeshStandardMaterial[]) {
        material.map?.dispose();
        material.dispose();
      }
    }
  }
}
