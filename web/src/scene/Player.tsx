// The controls that play a result.

import { useEffect, useState } from "react";
import { Field } from "../Field";
import { shortText } from "../format";
import { Icon, IconButton } from "../Icon";
import { feed } from "./feed";
import { useFeed } from "./SceneView";
import type { Scene } from "./types";
import type { Viewer } from "./Viewer";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10];

/** Real time, unless the run would then be over in a moment or take an hour. */
function usualSpeed(span: number): number {
  if (span > 3600) return 10 ** Math.floor(Math.log10(span / 60));
  return span > 0 && span < 0.5 ? 10 ** Math.floor(Math.log10(span / 2)) : 1;
}

export function Player({ scene, viewer }: { scene: Scene; viewer: Viewer | null }) {
  const { start = 0, stop = 0 } = scene;
  const usual = usualSpeed(stop - start);
  const [time, setTime] = useState(start);
  const [speed, setSpeed] = useState(usual);
  const [isPlaying, setIsPlaying] = useState(false);
  const [saving, setSaving] = useState<{ share: number; ending: AbortController } | null>(null);
  const [failure, setFailure] = useState("");
  const shownTime = useFeed((state) => state.pose?.time ?? start);
  const decimals = Math.max(0, Math.min(12, 3 - Math.round(Math.log10(usual))));

  useEffect(() => {
    feed.wanted = { time };
    if (time >= stop) setIsPlaying(false);
  }, [time, stop]);
  useEffect(() => {
    if (!isPlaying) return;
    let before: number | null = null;
    let request = requestAnimationFrame(function advance(now) {
      const passed = Math.min(now - (before ?? now), 1000) / 1000;
      before = now;
      setTime((old) => Math.min(stop, old + speed * passed));
      request = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(request);
  }, [isPlaying, speed, stop]);

  const toggle = () => {
    if (time >= stop) setTime(start);
    setIsPlaying(!isPlaying);
  };
  const seek = (next: number) => {
    if (Number.isFinite(next)) setTime(Math.max(start, Math.min(stop, next)));
  };
  const save = async () => {
    if (saving || !viewer) return saving?.ending.abort();
    const ending = new AbortController();
    const onProgress = (share: number) => setSaving({ share, ending });
    const caption = (now: number) =>
      `${now.toFixed(decimals)} s${speed === 1 ? "" : `  ${speed}×`}`;
    setIsPlaying(false);
    setFailure("");
    onProgress(0);
    try {
      const { saveVideo } = await import("./video");
      const { signal } = ending;
      await saveVideo({
        viewer,
        title: scene.title,
        start,
        stop,
        speed,
        caption,
        onProgress,
        signal,
      });
    } catch (error) {
      setFailure((error as Error).message);
    }
    setSaving(null);
  };
  const speeds = [...new Set([...SPEEDS.map((each) => +shortText(each * usual)), 1])];

  return (
    <footer className="player">
      <IconButton
        icon={isPlaying ? "pause" : "start"}
        label={isPlaying ? "Pause" : "Play"}
        className="primary"
        disabled={!!saving}
        onClick={toggle}
      />
      <input
        type="range"
        aria-label="Time"
        min={start}
        max={stop}
        step="any"
        value={saving ? start + saving.share * (stop - start) : time}
        disabled={!!saving}
        onChange={(event) => seek(event.target.valueAsNumber)}
      />
      <span className="entry">
        <Field
          label="Value of the time"
          text={shownTime.toFixed(decimals)}
          disabled={!!saving}
          onCommit={(text) => seek(Number.parseFloat(text.replace(",", ".")))}
        />
        <span className="unit">s</span>
      </span>
      <select
        aria-label="Speed"
        value={speed}
        disabled={!!saving}
        onChange={(event) => setSpeed(Number(event.target.value))}
      >
        {speeds
          .sort((a, b) => a - b)
          .map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
      </select>
      <button type="button" disabled={!viewer} onClick={save}>
        <Icon name={saving ? "close" : "download"} />
        {saving ? `Cancel at ${Math.round(100 * saving.share)}%` : "Save video"}
      </button>
      {failure && (
        <div className="banner bad" role="alert">
          {failure}
        </div>
      )}
    </footer>
  );
}
