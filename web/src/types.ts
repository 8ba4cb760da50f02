// What the server sends. om2rt/_dashboard makes it.

/** What is shown is `scale * value + offset`. `min` and `max` are in the unit that is shown. */
export interface Signal {
  name: string;
  label: string;
  description: string;
  type: "Real" | "Integer" | "Boolean" | "Enumeration";
  kind: string;
  unit: string;
  scale: number;
  offset: number;
  min: number;
  max: number;
  literals: string[];
  settable: "always" | "start" | "never";
}

export interface Widget {
  kind: "slider" | "switch" | "list" | "readout" | "gauge" | "plot" | "xy" | "view" | "curve";
  signals: Signal[];
  label?: string | null;
  span?: number;
  min?: number | null;
  max?: number | null;
  increment?: number | null;
  decimals?: number | null;
  window?: number;
  camera?: string | null;
  table?: string;
  marked?: string | null;
  height?: number | null;
}

export interface Group {
  title: string;
  width: number;
  columns: number;
  open: boolean;
  widgets: Widget[];
}

export interface KeyControl {
  kind: "key";
  signals: Signal[];
  press: string;
  value: number;
  rest: number | null;
  rate: number | null;
}

export interface PadControl {
  kind: "axis" | "button";
  signals: Signal[];
  number: number;
  min: number;
  max: number;
  deadband?: number;
}

export interface Sound {
  kind: "engine-sound" | "wind-sound" | "tyre-sound";
  /** The speed in SI, and then those that set the level from `onset` to `full`. */
  signals: Pick<Signal, "name" | "scale" | "offset">[];
  volume: number;
  onset?: number;
  full?: number;
  cylinders?: number;
  strokes?: "2" | "4";
  roughness?: number;
}

export interface Layout {
  run: string;
  title: string;
  file: string;
  step: number;
  start: number;
  stop: number | null;
  trigger: string | null;
  solvers: string[];
  hasScene: boolean;
  groups: Group[];
  controls: (KeyControl | PadControl)[];
  sounds: Sound[];
}

export interface Timing {
  median: number;
  p99: number;
  max: number;
}

export interface Platform {
  name: string;
  state: "off" | "ramping in" | "on" | "returning" | "stopped";
  cause: string;
  isLatched: boolean;
  travel: number;
  target: string | null;
  enabledBy: string | null;
}

export interface Status {
  phase: "paused" | "running" | "ended" | "failed";
  time: number;
  message: string;
  overruns: number;
  speed: number;
  achieved: number;
  stepTime: Timing;
  lateness: Timing;
  priority: number;
  snapshots: { number: number; time: number }[];
  solvers: Record<string, string>;
  platforms: Platform[];
  offer: { state: "building" | "ready" | "failed"; files: string; message?: string } | null;
  recordingIsFull: boolean;
  lines: string[];
  draft: number;
}

export interface Attribute {
  name: string;
  value: string;
  meaning: string;
  default: string | null;
  choices: string[];
}

export interface Module {
  name: string;
  tag: string;
  typeName: string;
  description: string;
  isBroken: boolean;
  isOwn: boolean;
  x: number | null;
  y: number | null;
  attributes: Attribute[];
  inputs: Signal[];
  outputs: Signal[];
}

export interface Wire {
  from: { module: string; signal: string };
  to: { module: string; signal: string };
  index: number | null;
  delays: boolean;
  extrapolates: boolean;
}

export interface Draft {
  modules: Module[];
  wires: Wire[];
  problems: string[];
  palette: { tag: string; label: string }[];
  isSaved: boolean;
  canUndo: boolean;
}

export interface DraftVariable extends Signal {
  written: string;
  value: number | boolean | null;
  canBeWritten: boolean;
  widgets: string[];
}
