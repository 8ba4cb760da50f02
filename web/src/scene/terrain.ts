// The ground that a model's tyres feel: a grid of corners, which the server has laid out.

import {
  BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  Mesh,
  MeshLambertMaterial,
  SRGBColorSpace,
} from "three";
import { grid, painted } from "./scenery";

const NUMBERS = 7; // of a corner: x, y, z, red, green, blue and opacity
const TILE = 10; // metres

export function terrain(corners: number[], columns: number): Mesh {
  const [places, colors, marks, triangles]: number[][] = [[], [], [], []];
  const color = new Color();
  const opacity = (corner: number) => corners[NUMBERS * corner + 6];
  let isTint = false;
  for (let i = 0; i < corners.length / NUMBERS; i++) {
    const [x, y, z, red, green, blue] = corners.slice(NUMBERS * i, NUMBERS * (i + 1));
    places.push(x, y, z);
    marks.push(x / TILE, y / TILE);
    colors.push(...color.setRGB(red, green, blue, SRGBColorSpace), opacity(i));
    isTint ||= opacity(i) < 1;
    const [a, b, c] = [i - columns - 1, i - columns, i - 1];
    if (i > columns && i % columns && [a, b, c, i].some(opacity)) triangles.push(a, c, i, a, i, b);
  }
  const geometry = new BufferGeometry().setIndex(triangles);
  geometry.setAttribute("position", new Float32BufferAttribute(places, 3));
  geometry.setAttribute("color", new Float32BufferAttribute(colors, 4));
  geometry.setAttribute("uv", new Float32BufferAttribute(marks, 2)).computeVertexNormals();
  const look = isTint
    ? { transparent: true, depthWrite: false, polygonOffset: true, polygonOffsetFactor: -2 }
    : { map: painted(1024, grid) };
  const material = new MeshLambertMaterial({ vertexColors: true, side: DoubleSide, ...look });
  return Object.assign(new Mesh(geometry, material), { receiveShadow: true });
}
