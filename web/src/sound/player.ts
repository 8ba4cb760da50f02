// Plays a rig's sounds from its signals.

import { shown } from "../format";
import type { Link } from "../link";
import type { Sound } from "../types";
import { Studio } from "./voices";

const POLL_MS = 25;
/** The level of an engine that has no signal for its load. */
const USUAL_LOAD = 0.4;

/** A sound's speed, and its level from 0 to 1. A signal that has no value is silent. */
export function measure(sound: Sound, read: (name: string) => number): [number, number] {
  const [speed, ...others] = sound.signals.map((signal) => shown(signal, read(signal.name)));
  const size = Number.isFinite(speed) ? Math.abs(speed) : 0;
  const isEngine = sound.kind === "engine-sound";
  if (isEngine && !others.length) return [size, USUAL_LOAD];
  const { onset = 0, full = 1 } = sound;
  const values = others.filter(Number.isFinite).map((x) => (isEngine ? x : Math.abs(x)));
  return [size, Math.min(1, (Math.max(onset, ...values) - onset) / (full - onset))];
}

/** Plays while the rig runs, until the returned function is called. */
export function play(context: AudioContext, link: Link, sounds: Sound[], volume: () => number) {
  const studio = new Studio(context);
  const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 6, ratio: 20 });
  studio.output.connect(limiter).connect(context.destination);
  const voices = sounds.map((sound) => studio.voice(sound));
  const follow = () => {
    const isRunning = link.state.isConnected && link.state.status?.phase === "running";
    studio.glide(studio.output.gain, isRunning ? volume() ** 2 : 0);
    for (const [i, voice] of voices.entries())
      voice(...measure(sounds[i], (name) => link.history.latest(name)));
  };
  const timer = setInterval(follow, POLL_MS);
  const unwatch = link.watch(sounds.flatMap((sound) => sound.signals.map(({ name }) => name)));
  return () => {
    clearInterval(timer);
    unwatch();
    studio.close();
    limiter.disconnect();
  };
}
