// Mesh files. Each reader is loaded when a scene first needs it.

import {
  BufferGeometry,
  Float32BufferAttribute,
  Group,
  LoadingManager,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
} from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import { dxfColor, dxfTriangles } from "./dxf";

const MOST_SMOOTHED = 300_000; // corners
const BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACw=";

/** Makes curved faces look round, and keeps edges sharp. Files often have no usable normals. */
function shaded(geometry: BufferGeometry): BufferGeometry {
  geometry.computeBoundingSphere();
  const factor = 500 / (geometry.boundingSphere?.radius || 1); // It joins corners within 0.01.
  if (geometry.getAttribute("position").count > MOST_SMOOTHED) {
    geometry.computeVertexNormals();
    return geometry;
  }
  const large = toCreasedNormals(geometry.scale(factor, factor, factor), Math.PI / 6);
  return large.scale(1 / factor, 1 / factor, 1 / factor);
}

/** Its header may begin as a text file does, and bytes may follow its triangles. */
async function parseStl(data: ArrayBuffer): Promise<BufferGeometry> {
  const { STLLoader } = await import("three/addons/loaders/STLLoader.js");
  const decoded = (end?: number) => new TextDecoder().decode(data.slice(0, end));
  const head = decoded(1000);
  if (/^\s*solid/i.test(head) && !head.includes("\0")) {
    const text = decoded().toLowerCase().replaceAll(",", ".");
    if (!text.includes("endsolid")) throw new Error("it is cut short");
    // The reader knows text only by its first word, and reads the count of a binary file anyway.
    const facets = text.replace(/(end)?solid/g, "");
    return new STLLoader().parse(`${"solid".padEnd(84)}\n${facets}\nendsolid`);
  }
  if (84 + 50 * new DataView(data).getUint32(80, true) > data.byteLength)
    throw new Error(/^[\s -~]*$/.test(head) ? "it is not STL" : "it is cut short");
  new Uint8Array(data).fill(0, 0, 80);
  return new STLLoader().parse(data);
}

/** The reader would draw the faces of a part that also has a loose edge or point as lines. */
function plainObj(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \t]*[lp][ \t].*/gm, "")
    .replace(/^[ \t]*vn?[ \t].*,.*/gm, (line) => line.replaceAll(",", "."));
}

async function parse(file: string, response: Response): Promise<Object3D> {
  const suffix = file.slice(-4).toLowerCase();
  if (suffix === ".stl") return new Mesh(shaded(await parseStl(await response.arrayBuffer())));
  const text = (await response.text()).trimStart();
  if (suffix === ".obj") {
    const { OBJLoader } = await import("three/addons/loaders/OBJLoader.js");
    const group = new OBJLoader().parse(plainObj(text));
    if (!/^vn /m.test(text))
      for (const part of partsOf(group)) part.geometry = shaded(part.geometry);
    return group;
  }
  if (suffix === ".dxf") {
    const group = new Group();
    for (const [number, corners] of dxfTriangles(text)) {
      const faces = new BufferGeometry().setAttribute(
        "position",
        new Float32BufferAttribute(corners, 3),
      );
      const color = dxfColor(number);
      group.add(
        new Mesh(shaded(faces), new MeshBasicMaterial(color ? { color, name: "own" } : {})),
      );
    }
    return group;
  }
  const { ColladaLoader } = await import("three/addons/loaders/ColladaLoader.js");
  const withoutTextures = new LoadingManager().setURLModifier(() => BLANK);
  const scene = new ColladaLoader(withoutTextures).parse(text, "")?.scene;
  if (!scene) throw new Error("it is not COLLADA");
  scene.rotation.set(0, 0, 0); // The reader would turn y upward. The file's own axes count.
  return scene;
}

export function partsOf(object: Object3D): Mesh[] {
  return object.getObjectsByProperty("isMesh", true) as Mesh[];
}

/** `file` is a number, a slash and a name. */
export async function loadMesh(file: string): Promise<Object3D> {
  try {
    const response = await fetch(`meshes/${file.split("/").map(encodeURIComponent).join("/")}`);
    if (!response.ok) throw new Error("it is not there");
    const object = await parse(file, response);
    const corners = partsOf(object).map((part) => part.geometry.getAttribute("position")?.array);
    if (!corners.some((each) => each?.length)) throw new Error("it has no triangles");
    // One such corner would leave the camera with nowhere to look.
    if (corners.some((each) => each?.some((x) => !Number.isFinite(x))))
      throw new Error("a corner is missing or is not a number");
    return object;
  } catch (error) {
    const cause = error instanceof RangeError ? "it is cut short" : (error as Error).message;
    throw new Error(`The mesh ${file.split("/")[1]} cannot be shown: ${cause}. Save it again.`);
  }
}
