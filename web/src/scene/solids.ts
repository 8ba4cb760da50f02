// The triangles of each kind of shape. All lie about the origin, with their length along x.

import {
  BoxGeometry,
  type BufferGeometry,
  Curve,
  ExtrudeGeometry,
  LatheGeometry,
  MathUtils,
  Matrix4,
  Shape as Outline,
  SphereGeometry,
  TorusGeometry,
  TubeGeometry,
  Vector2,
  Vector3,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Solid } from "./types";

const SIDES = 40;

export interface Measures {
  length: number;
  width: number;
  height: number;
  extra: number;
  points: number[];
}

/** Turns a profile of x and radius about x. Each stretch has its own normals, for sharp edges. */
function turned(profile: number[][], sides = SIDES): BufferGeometry {
  const points = profile.map(([along, radius]) => new Vector2(radius, along));
  const stretches = points.slice(1).map((end, i) => [points[i], end]);
  const parts = stretches.filter(([a, b]) => !a.equals(b)).map((p) => new LatheGeometry(p, sides));
  return mergeGeometries(parts).rotateZ(-Math.PI / 2);
}

function tube({ length, width, height }: Measures, inner: number, far: number): BufferGeometry {
  const [end, radius] = [length / 2, width / 2];
  const edge = far === 1 ? 0.08 * Math.min(length, radius * (1 - inner)) : 0;
  const profile = [
    [-end, inner * radius],
    [-end, radius - edge],
    [edge - end, radius],
    [end - edge, far * radius],
    [end, far * radius - edge],
    [end, inner * radius],
  ];
  return turned(inner ? [...profile, profile[0]] : profile).scale(1, 1, height / width);
}

function cylinder(measures: Measures): BufferGeometry {
  const body = tube(measures, 0, 1);
  if (!(measures.extra > 0)) return body;
  const { length, width, height } = measures;
  const mark = new BoxGeometry(length + 0.01 * width, 0.09 * width, 0.51 * height);
  return mergeGeometries([body, mark.translate(0, 0, 0.247 * height)], true);
}

function extruded(outline: Outline, depth: number, edge = 0): BufferGeometry {
  const bevel = { bevelEnabled: edge > 0, bevelSize: edge, bevelThickness: edge, bevelSegments: 2 };
  const inner = depth - 2 * edge;
  const solid = new ExtrudeGeometry(outline, { depth: inner, bevelOffset: -edge, ...bevel });
  solid.clearGroups();
  return solid.translate(0, 0, -inner / 2);
}

function gearwheel({ length, width, extra }: Measures): BufferGeometry {
  const teeth = MathUtils.clamp(Math.round(Math.abs(extra)) || 20, 4, 300);
  const corners = Array.from({ length: 4 * teeth }, (_, i) => {
    const radius = (width / 2) * (1 + (i % 4 < 2 ? 1.6 : -1.6) / Math.max(teeth, 8));
    const angle = (i * Math.PI) / (2 * teeth);
    return new Vector2(radius * Math.cos(angle), radius * Math.sin(angle));
  });
  return extruded(new Outline(corners), length).rotateY(Math.PI / 2);
}

/** The lugs slant, and those of the two halves take turns. The fewer they are, the deeper. */
function tyre({ length, width, height, extra, points }: Measures): BufferGeometry {
  const [half, outer] = [length / 2, width / 2];
  const inner = outer * (points[0] ?? 0.6);
  const pitch = (2 * Math.PI * outer) / Math.max(1, extra);
  const depth = extra ? Math.min(0.25 * pitch, 0.16 * (outer - inner)) : 0;
  const wall = outer - depth - inner;
  const side = [
    [0.8, 0],
    [0.95, 0.2],
    [1, 0.5],
    [0.97, 0.8],
    [0.88, 0.96],
    [0.5, 1],
  ].map(([x, share]) => [x * half, inner + share * wall]);
  const profile = [...side.map(([x, radius]) => [-x, radius]), ...side.reverse()];
  const outline = profile.map(([x, radius]) => new Vector2(radius, x));
  const parts: BufferGeometry[] = [
    new LatheGeometry(outline, SIDES).rotateZ(-Math.PI / 2),
    turned([profile[profile.length - 1], profile[0]]),
  ];
  for (let i = 0; i < 2 * extra; i++) {
    const [way, thick] = [i % 2 ? 1 : -1, Math.min(0.45 * pitch, 0.2 * outer)];
    const lug = new BoxGeometry(0.98 * half, thick, 3 * depth);
    lug.applyMatrix4(new Matrix4().makeShear((way * thick) / half, 0, 0, 0, 0, 0));
    lug.translate(0.48 * way * half, 0, Math.sqrt(outer ** 2 - thick ** 2) - 1.5 * depth);
    parts.push(lug.rotateX((i * Math.PI) / extra));
  }
  return mergeGeometries(parts).scale(1, 1, height / width);
}

function beam({ length, width, height }: Measures): BufferGeometry {
  const outline = new Outline()
    .absarc(length / 2, 0, width / 2, -Math.PI / 2, Math.PI / 2)
    .absarc(-length / 2, 0, width / 2, Math.PI / 2, 1.5 * Math.PI);
  return extruded(outline, height);
}

function prism({ width, points }: Measures): BufferGeometry {
  const corners = points.flatMap((x, i) => (i % 2 ? [] : [new Vector2(x, points[i + 1])]));
  const sides = corners.map((corner, i) => corner.distanceTo(corners.at(i - 1) as Vector2));
  const edge = 0.04 * Math.min(width, ...sides.filter((side) => side > 0));
  return extruded(new Outline(corners), width, edge).rotateX(Math.PI / 2);
}

/** A coil whose ends wind in to its axis. */
class Helix extends Curve<Vector3> {
  constructor(
    private readonly span: number,
    private readonly radius: number,
    private readonly turns: number,
  ) {
    super();
  }

  getPoint(share: number, point = new Vector3()): Vector3 {
    const angle = 2 * Math.PI * this.turns * share;
    const fromEnd = this.turns * Math.min(share, 1 - share);
    const radius = this.radius * MathUtils.smoothstep(fromEnd, -0.15, 0.4);
    return point.set(this.span * (share - 0.5), radius * Math.cos(angle), radius * Math.sin(angle));
  }
}

function spring({ length, width, height, extra }: Measures): BufferGeometry {
  const turns = MathUtils.clamp(extra || 5, 1, 100);
  const helix = new Helix(length, (width - height) / 2, turns);
  helix.arcLengthDivisions = Math.ceil(20 * turns);
  return new TubeGeometry(helix, Math.ceil(20 * turns), height / 2, 7);
}

function arrow({ length, width, extra }: Measures): BufferGeometry {
  const heads = extra > 1 ? 2 : 1;
  const head = Math.min(4 * width, length / (heads + 1));
  const [shaft, end] = [head / 8, length / 2];
  const profile = [-end, -end].map((x, i) => [x, i * shaft]);
  for (let left = heads; left; left--)
    profile.push([end - left * head, shaft], [end - left * head, 2.7 * shaft]);
  return turned([...profile, [end, 0]], 14);
}

export const SOLIDS: Record<Solid, (measures: Measures) => BufferGeometry> = {
  box: ({ length, width, height }) => {
    const box = new RoundedBoxGeometry(
      length,
      width,
      height,
      1,
      0.06 * Math.min(length, width, height),
    );
    box.clearGroups();
    return box;
  },
  sphere: ({ length, width, height }) =>
    new SphereGeometry(0.5, SIDES, 16).scale(length, width, height),
  cylinder,
  cone: (measures) => tube(measures, 0, Math.max(0, measures.extra)),
  pipe: (measures) => tube(measures, MathUtils.clamp(measures.extra, 0, 0.99), 1),
  torus: ({ length, width }) =>
    new TorusGeometry(Math.abs(width - length) / 2, length / 2, 14, 44).rotateY(Math.PI / 2),
  tyre,
  beam,
  gearwheel,
  spring,
  arrow,
  prism,
};
