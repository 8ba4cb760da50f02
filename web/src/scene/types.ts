// What the server sends of a scene. om2rt/_scene/format.py explains the terms.

/** A constant, or the text of a place in a pose's values. */
export type Value = number | string;

export const WORLD = -1;

export interface Frame {
  parent: number;
  position: Value[];
  turn: "none" | "matrix" | "angles" | "quaternion" | "axes" | "like" | "toward";
  by: Value[];
  target: number;
  scale: number;
  name: string;
  aside?: boolean;
}

export type Solid =
  | "box"
  | "sphere"
  | "cylinder"
  | "cone"
  | "pipe"
  | "beam"
  | "gearwheel"
  | "spring"
  | "arrow"
  | "torus"
  | "tyre"
  | "prism";

export interface Shape {
  kind: Solid | "road" | "terrain" | "mesh";
  frame: number;
  size: Value[];
  color: Value[];
  full: number;
  opacity: number;
  extra: Value;
  centred: boolean;
  reaches: boolean;
  points: number[];
  file: string;
  colors: Record<string, number[]>;
  name: string;
}

export interface Camera {
  name: string;
  kind: "orbit" | "follow" | "eye";
  frame: number;
  position: number[];
  look: number[];
  angle: number;
}

/** What is shown is `scale` times its value. `min` and `max` are in the unit that is shown. */
export interface Coordinate {
  name: string;
  unit: string;
  scale: number;
  min: number;
  max: number;
  follows: boolean;
}

export interface Scene {
  revision: string;
  mode: "live" | "playback" | "mechanism";
  title: string;
  frames: Frame[];
  shapes: Shape[];
  cameras: Camera[];
  up: number[];
  ground: number | "auto" | "none";
  groundColor: number[];
  steady: boolean[];
  start?: number;
  stop?: number;
  coordinates?: Coordinate[];
}

export interface Pose {
  revision: string;
  time: number;
  /** null stands for a value that is not finite. */
  values: (number | null)[];
  coordinates?: number[];
  problem?: string;
}
