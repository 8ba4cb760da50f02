// A slider for each coordinate of a mechanism. The server keeps its loops closed.

import { useState } from "react";
import { Field } from "../Field";
import { shortText, unitText } from "../format";
import { Icon } from "../Icon";
import { feed } from "./feed";
import { useFeed } from "./SceneView";
import type { Coordinate } from "./types";

let unsent: Record<string, number> = {};
let sending: Promise<void> | null = null;

/** While one request is under way, only the latest of each coordinate's values is kept. */
function move(name: string, value: number): Promise<void> {
  unsent[name] = value;
  sending ??= (async () => {
    while (Object.keys(unsent).length) {
      const set = unsent;
      unsent = {};
      await feed.ask({ set });
    }
    sending = null;
  })();
  return sending;
}

function Slider({ coordinate, place }: { coordinate: Coordinate; place: number }) {
  const { name, unit, scale, min, max, follows } = coordinate;
  const actual = scale * useFeed((state) => state.pose?.coordinates?.[place] ?? 0);
  const [own, setOwn] = useState<number | null>(null);
  const value = own ?? (Math.abs(actual) < 1e-9 * (max - min) ? 0 : actual);
  const set = async (next: number) => {
    if (!Number.isFinite(next)) return;
    setOwn(next);
    await move(name, next / scale);
    setOwn(null);
  };
  return (
    <div className="slider">
      <span className="caption" title={name}>
        <b>{name}</b>
        {follows && <small>In a loop</small>}
      </span>
      <span className="entry">
        <Field
          label={`Value of ${name}`}
          text={shortText(value, 5)}
          onCommit={(text) => set(Number.parseFloat(text.replace(",", ".")))}
        />
        <span className="unit">{unitText(unit)}</span>
      </span>
      <input
        type="range"
        aria-label={name}
        {...{ min, max }}
        step="any"
        value={value}
        onChange={(event) => set(event.target.valueAsNumber)}
      />
      <span className="end">{shortText(min, 4)}</span>
      <span className="end">{shortText(max, 4)}</span>
    </div>
  );
}

export function Coordinates({ coordinates }: { coordinates: Coordinate[] }) {
  return (
    <aside className="drawer coordinates" aria-label="Coordinates">
      <div className="line">
        <b>Coordinates</b>
        <button type="button" onClick={() => feed.ask({ reset: true })}>
          <Icon name="reset" /> Reset
        </button>
      </div>
      {coordinates.map((coordinate, place) => (
        <Slider key={coordinate.name} coordinate={coordinate} place={place} />
      ))}
      {!coordinates.length && <p className="empty">This mechanism has nothing that moves.</p>}
    </aside>
  );
}
