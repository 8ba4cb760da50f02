// The transport controls, and the figures that are always in view.

import { durationText, shortText } from "./format";
import { useLink } from "./hooks";
import { Icon, IconButton } from "./Icon";
import { link } from "./link";
import type { Layout, Status, Timing } from "./types";

const SPEEDS = [0.01, 0.1, 0.25, 0.5, 1, 2, 5, 10, 100];

function Speed({ status }: { status: Status }) {
  const speeds = [...new Set([...SPEEDS, status.speed || 1])].sort((a, b) => a - b);
  const choose = (value: number) => link.ask("speed", { value });
  return (
    <select
      aria-label="Speed"
      title="Speed"
      value={status.speed}
      onChange={(event) => choose(Number(event.target.value))}
    >
      {speeds.map((speed) => (
        <option key={speed} value={speed}>
          {speed}×
        </option>
      ))}
      <option value={0}>Fastest</option>
    </select>
  );
}

function Rewind({ status }: { status: Status }) {
  const choose = (number: number) => link.ask("rewind", { number });
  return (
    <select
      aria-label="Rewind"
      value=""
      disabled={!status.snapshots.length}
      onChange={(event) => choose(Number(event.target.value))}
    >
      <option value="" hidden>
        Rewind
      </option>
      {status.snapshots.toReversed().map(({ number, time }) => (
        <option key={number} value={number}>
          {number}: at {shortText(time, 7)} s
        </option>
      ))}
    </select>
  );
}

export function Transport({ layout }: { layout: Layout }) {
  const status = useLink((state) => state.status);
  if (!status) return null;
  const isRunning = status.phase === "running";
  const isOver = status.phase === "ended" || status.phase === "failed";
  const decimals = Math.max(0, Math.min(6, Math.ceil(-Math.log10(layout.step) - 1e-9)));
  return (
    <div className="transport">
      <IconButton
        className="primary"
        icon={isRunning ? "pause" : "start"}
        label={isRunning ? "Pause" : "Start"}
        disabled={isOver}
        onClick={() => link.ask(isRunning ? "pause" : "start")}
      />
      <IconButton
        icon="step"
        label="Step"
        disabled={status.phase !== "paused"}
        onClick={() => link.ask("advance", { duration: layout.step })}
      />
      <IconButton icon="reset" label="Reset" onClick={() => link.ask("reset", { values: {} })} />
      <span className="clock">
        <output aria-live="off" aria-label="Time">
          {status.time.toFixed(decimals)}
        </output>
        <span className="unit">s</span>
      </span>
      {!layout.trigger && <Speed status={status} />}
      <IconButton
        icon="snapshot"
        label="Take a snapshot"
        disabled={isOver}
        onClick={() => link.ask("snapshot")}
      />
      <Rewind status={status} />
      <button
        type="button"
        aria-label="Download"
        title="Download the recording"
        popoverTarget="download"
      >
        <Icon name="download" />
      </button>
      <div id="download" className="menu" popover="auto">
        <b>Download the recording</b>
        <a href="recording.csv" download>
          As CSV <small>for a spreadsheet</small>
        </a>
        <a href="recording.om2rec" download>
          As om2rec <small>for om2rt replay</small>
        </a>
        {status.recordingIsFull && <small>It is full, and lacks the latest part of the run.</small>}
      </div>
    </div>
  );
}

function Figure({ title, timing, limit }: { title: string; timing: Timing; limit: number }) {
  const about = `Over the last two seconds: median ${durationText(timing.median)}, 99% under ${durationText(timing.p99)}, at most ${durationText(timing.max)}`;
  const share = Math.min(1, timing.p99 / limit);
  return (
    <span className="vital" title={about}>
      {title}
      <output aria-live="off" aria-label={title}>
        {timing.max ? durationText(timing.p99) : "–"}
      </output>
      <span className={share > 0.8 ? "bar high" : "bar"}>
        <i style={{ width: `${100 * share}%` }} />
      </span>
    </span>
  );
}

export function Vitals({ layout }: { layout: Layout }) {
  const status = useLink((state) => state.status);
  const isConnected = useLink((state) => state.isConnected);
  if (!status) return null;
  const budget = (1e6 * layout.step) / (status.speed || 1);
  const phase = isConnected ? status.phase : "offline";
  const isFree = status.phase === "running" && (!status.speed || layout.trigger);
  return (
    <>
      <output className={`phase ${phase}`} aria-label="State">
        {phase}
      </output>
      <span className="vital">
        {layout.trigger ? `Step, on ${layout.trigger}` : "Step"}
        <output>{durationText(1e6 * layout.step)}</output>
      </span>
      <Figure title="Step time" timing={status.stepTime} limit={budget} />
      <Figure title="Lateness" timing={status.lateness} limit={budget} />
      <span className={status.overruns ? "vital alarm" : "vital"}>
        Overruns
        <output aria-live="off" aria-label="Overruns">
          {status.overruns}
        </output>
      </span>
      {isFree && <span className="vital">{shortText(status.achieved, 3)}× real time</span>}
      {!status.priority && status.speed > 0 && <span className="vital">No real-time priority</span>}
    </>
  );
}
