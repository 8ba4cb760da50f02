// The state and the switches of each motion platform. They are in view on every tab.

import { useLink } from "./hooks";
import { link } from "./link";
import type { Platform } from "./types";
import "./motion.css";

function Switches({ platform }: { platform: Platform }) {
  const { name, state, cause, isLatched, travel, target, enabledBy } = platform;
  const give = (command: string) => () => link.ask("motion", { module: name, command });
  const isOn = state === "on" || state === "ramping in";
  const tone = isLatched ? "stopped" : state === "off" ? "off" : "moving";
  // A button that kept the focus would be pressed again by the Space bar of someone who drives.
  return (
    <section
      className={`motion ${tone}`}
      aria-label={`Motion of ${name}`}
      onMouseDown={(event) => event.preventDefault()}
    >
      <b>{name}</b>
      <output className="phase" aria-label="Motion">
        {state}
      </output>
      <button
        type="button"
        disabled={state !== "off" || enabledBy !== null}
        title={enabledBy ? `${enabledBy} switches it on` : undefined}
        onClick={give("on")}
      >
        Enable motion
      </button>
      <button type="button" disabled={!isOn} onClick={give("off")}>
        Switch off
      </button>
      <button type="button" className="stop" onClick={give("stop")}>
        Stop motion
      </button>
      {isLatched && (
        <button type="button" disabled={state !== "stopped"} onClick={give("clear")}>
          Clear the stop
        </button>
      )}
      <span className="cause">
        {cause || (enabledBy && !isOn && `${enabledBy} switches it on.`)}
      </span>
      <span className="vital" title="The largest share of a leg's half stroke that is in use">
        Travel
        <output aria-live="off" aria-label="Travel">
          {Math.round(100 * travel)}%
        </output>
        <span className={travel > 0.9 ? "bar high" : "bar"}>
          <i style={{ width: `${100 * travel}%` }} />
        </span>
      </span>
      <span className="vital">{target ? `Sends to ${target}` : "Simulated"}</span>
    </section>
  );
}

export function Motion() {
  const platforms = useLink((state) => state.status?.platforms);
  const isConnected = useLink((state) => state.isConnected);
  if (!isConnected) return null;
  return platforms?.map((platform) => <Switches key={platform.name} platform={platform} />);
}
