// The 3DFACE entities of a DXF file, in which the standard library has its CAD shapes.

import { Color, SRGBColorSpace } from "three";

const FIRST_COLORS = [
  0xff0000, 0xffff00, 0x00ff00, 0x00ffff, 0x0000ff, 0xff00ff, 0xffffff, 0x808080, 0xc0c0c0,
];
const SHADES = [1, 0.8, 0.6, 0.5, 0.3];

/** The colour for a number of AutoCAD's palette. Others stand for the layer's, and give null. */
export function dxfColor(number: number): Color | null {
  if (!(number >= 1 && number <= 255)) return null;
  if (number < 10) return new Color(FIRST_COLORS[number - 1]);
  if (number >= 250) return new Color().setHSL(0, 0, 0.2 + 0.16 * (number - 250), SRGBColorSpace);
  const [shade, isPale] = [SHADES[(number % 10) >> 1], number % 2];
  const lightness = shade * (isPale ? 0.75 : 0.5);
  const saturation = (shade - lightness) / Math.min(lightness, 1 - lightness);
  return new Color().setHSL(
    (Math.floor(number / 10) - 1) / 24,
    saturation,
    lightness,
    SRGBColorSpace,
  );
}

/** Returns the corners of the triangles, by the numbers of their colours. */
export function dxfTriangles(text: string): Map<number, number[]> {
  const [lines, found] = [text.split(/\r?\n/), new Map<number, number[]>()];
  let face: Map<number, number> | null = null;
  for (let i = 0; i + 1 < lines.length; i += 2) {
    const [code, value] = [Number(lines[i]), lines[i + 1].trim()];
    if (code) {
      face?.set(code, Number(value));
      continue;
    }
    if (face) {
      const [own, color] = [face, face.get(62) ?? 0];
      const corner = (n: number) => [10, 20, 30].map((axis) => own.get(axis + n) ?? 0);
      const isTriangle = !own.has(13) || String(corner(3)) === String(corner(2));
      if (!found.has(color)) found.set(color, []);
      found.get(color)?.push(...(isTriangle ? [0, 1, 2] : [0, 1, 2, 0, 2, 3]).flatMap(corner));
    }
    face = value === "3DFACE" ? new Map() : null;
  }
  return found;
}
