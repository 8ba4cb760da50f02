// The drawer in which any variable is found, plotted or tuned, and a solver is swapped.

import { useState } from "react";
import { unitText, valueText } from "./format";
import { useAnswer, useLink, useValue } from "./hooks";
import { link } from "./link";
import type { Layout, Signal } from "./types";
import { Choice, NumberField, Toggle } from "./widgets/inputs";

function Value({ signal }: { signal: Signal }) {
  const value = useValue(signal);
  const label = `Set ${signal.name}`;
  const isTunable = signal.settable !== "never" && ["input", "parameter"].includes(signal.kind);
  if (!isTunable) return <output aria-live="off">{valueText(signal, value)}</output>;
  if (signal.type === "Boolean") return <Toggle {...{ signal, label }} isOnScreen />;
  if (signal.literals.length) return <Choice {...{ signal, label }} isOnScreen />;
  return <NumberField {...{ signal, value, label }} />;
}

function Solvers({ layout }: { layout: Layout }) {
  const solvers = useLink((state) => state.status?.solvers) ?? {};
  return Object.entries(solvers).map(([module, solver]) => (
    <label key={module} className="line">
      <span className="caption">
        <b>Solver of {module}</b>
      </span>
      <select
        aria-label={`Solver of ${module}`}
        value={solver}
        onChange={(event) => link.ask("solver", { module, name: event.target.value })}
      >
        {layout.solvers.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  ));
}

interface Props {
  layout: Layout;
  plotted: string[];
  onPlot: (name: string) => void;
}

export function Variables({ layout, plotted, onPlot }: Props) {
  const [query, setQuery] = useState("");
  const found = useAnswer<Signal[]>("find", { query }, layout.run);
  return (
    <aside className="drawer" aria-label="Variables">
      <div className="solvers">
        <Solvers layout={layout} />
      </div>
      <input
        type="search"
        aria-label="Find a variable"
        placeholder="Find a variable by name or description"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <ul className="variables">
        {found?.map((signal) => (
          <li key={signal.name}>
            <span className="caption" title={`${signal.name}\n${signal.description}`}>
              <b>{signal.label}</b>
              <small>
                {signal.kind}
                {signal.settable === "start" &&
                  signal.kind === "parameter" &&
                  ", a change resets the run"}
                {signal.description && ` · ${signal.description}`}
              </small>
            </span>
            <Value signal={signal} />
            <span className="unit">{unitText(signal.unit)}</span>
            <button
              type="button"
              aria-label={`Plot ${signal.name}`}
              aria-pressed={plotted.includes(signal.name)}
              onClick={() => onPlot(signal.name)}
            >
              Plot
            </button>
          </li>
        ))}
      </ul>
      {found?.length === 0 && <p className="empty">No variable has all of these words.</p>}
    </aside>
  );
}
