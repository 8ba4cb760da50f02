// The switch and the volume of the sound.

import { useEffect, useRef, useState } from "react";
import { useKept } from "../hooks";
import { Icon } from "../Icon";
import { link } from "../link";
import type { Sound } from "../types";
import { play } from "./player";
import "./sound.css";

/** Whether the user has touched the page, before which a browser plays nothing. */
function useHasActed(): boolean {
  const [hasActed, setHasActed] = useState(false);
  useEffect(() => {
    const ending = new AbortController();
    const note = () => setHasActed(navigator.userActivation?.hasBeenActive ?? true);
    for (const type of ["click", "keydown"]) addEventListener(type, note, ending);
    return () => ending.abort();
  }, []);
  return hasActed;
}

export function Speaker({ sounds }: { sounds: Sound[] }) {
  const [isOn, setIsOn] = useKept("sound", false);
  const [volume, setVolume] = useKept("volume", 0.7);
  const latest = useRef(volume);
  latest.current = volume;
  const isPlaying = useHasActed() && isOn;
  useEffect(() => {
    if (!isPlaying) return;
    const context = new AudioContext();
    const stop = play(context, link, sounds, () => latest.current);
    return () => {
      stop();
      context.close();
    };
  }, [isPlaying, sounds]);
  return (
    <span className="speaker">
      <button
        type="button"
        aria-label="Sound"
        title={isPlaying ? "Turn the sound off" : "Turn the sound on"}
        aria-pressed={isPlaying}
        onClick={() => setIsOn(!isPlaying)}
      >
        <Icon name={isPlaying ? "sound" : "silence"} />
      </button>
      <input
        type="range"
        aria-label="Volume"
        title="Volume"
        min={0}
        max={1}
        step={0.05}
        value={volume}
        onChange={(event) => setVolume(Number(event.target.value))}
      />
    </span>
  );
}
