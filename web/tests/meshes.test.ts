import { afterEach, expect, test, vi } from "vitest";
import { loadMesh, partsOf } from "../src/scene/meshes";

const CORNERS = [0, 0, 0, 1.5, 0, 0, 0, 2, 0];
const STL = `solid part
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 1.5 0 0
vertex 0 2 0
endloop
endfacet
endsolid part
`;
const OBJ = "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n";

function binary(header: string, length: number, corners = CORNERS): ArrayBuffer {
  const bytes = new Uint8Array(200);
  new TextEncoder().encodeInto(header.padEnd(80), bytes);
  bytes[80] = 1;
  new Float32Array(bytes.buffer, 96).set(corners);
  return bytes.buffer.slice(0, length);
}

async function cornersOf(suffix: string, content: string | ArrayBuffer): Promise<number[]> {
  vi.stubGlobal("fetch", async () => new Response(content));
  const parts = partsOf(await loadMesh(`0/part.${suffix}`));
  return parts.flatMap((part) => [...part.geometry.getAttribute("position").array]);
}

afterEach(() => vi.unstubAllGlobals());

test.each([
  ["stl", "text", STL],
  ["STL", "capitals", STL.toUpperCase()],
  ["stl", "decimal commas", STL.replace(".", ",")],
  ["stl", "a BOM, empty lines and CRLF", `\ufeff\n\n\n\n${STL}`.replaceAll("\n", "\r\n")],
  ["stl", "a header like text", binary("solid part", 134)],
  ["stl", "a header like text, and padding", binary("solid part", 140)],
  ["obj", "a loose edge", `${OBJ}l 1 2\n`],
  ["obj", "decimal commas and CR", OBJ.replace(".", ",").replaceAll("\n", "\r")],
])("%s with %s is read", async (suffix, _, content) => {
  expect(await cornersOf(suffix, content)).toEqual(CORNERS.map((x) => expect.closeTo(x, 5)));
});

test.each([
  ["stl", "cut short", STL.slice(0, 90)],
  ["stl", "cut short", binary("solid part", 120)],
  ["stl", "not STL", "version https://git-lfs.github.com/spec/v1\n".repeat(3)],
  ["stl", "not a number", binary("", 134, [Number.NaN])],
  ["obj", "a corner is missing", OBJ.replace("f 1", "f 9")],
])("%s is refused with '%s'", async (suffix, cause, content) => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  await expect(cornersOf(suffix, content)).rejects.toThrow(cause);
});
