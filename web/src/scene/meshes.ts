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

async function parse(file: string, response: Response): Promise<Object3D> {
  const suffix = file.slice(-4).toLowerCase();
  if (suffix === ".stl") {
    const { STLLoader } = await import("three/addons/loaders/STLLoader.js");
    const data = await response.arrayBuffer();
    const isText = /^\W{0,5}\s*solid/.test(new TextDecoder().decode(data.slice(0, 20)));
    if (!isText && 84 + 50 * new DataView(data).getUint32(80, true) > data.byteLength)
      throw new Error("it is cut short");
    return new Mesh(shaded(new STLLoader().parse(data)));
  }
  const text = await response.text();
  if (suffix === ".obj") {
    const { OBJLoader } = await import("three/addons/loaders/OBJLoader.js");
    const group = new OBJLoader().parse(text);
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
    if (!partsOf(object).some((part) => part.geometry.getAttribute("position")?.count))
      throw new Error("it has no triangles");
    return object;
  } catch (error) {
    const cause = error instanceof RangeError ? "it is cut short" : (error as Error).message;
    throw new Error(`The mesh ${file.split("/")[1]} cannot be shown: ${cause}. Save it again.`);
  }
}
