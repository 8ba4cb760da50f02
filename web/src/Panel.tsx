// The widgets, as the config lays them out, and the plots that the user has added.

import { type CSSProperties, memo, useMemo, useRef, useState } from "react";
import { useAnswer, useIsOnScreen } from "./hooks";
import { IconButton } from "./Icon";
import { View } from "./scene/View";
import type { Group, Layout, Signal, Widget } from "./types";
import { Curve } from "./widgets/Curve";
import { Selector, Slider } from "./widgets/inputs";
import { Gauge, Readout } from "./widgets/meters";
import { TimePlot } from "./widgets/TimePlot";
import { XyPlot } from "./widgets/XyPlot";

const KINDS = {
  slider: Slider,
  switch: Selector,
  list: Selector,
  readout: Readout,
  gauge: Gauge,
  plot: TimePlot,
  xy: XyPlot,
  view: View,
  curve: Curve,
};
const SEARCHABLE_FROM = 13; // widgets
const MOST_MATCHES = 48;

function Cell({
  widget,
  columns,
  onRemove,
}: {
  widget: Widget;
  columns: number;
  onRemove?: () => void;
}) {
  const element = useRef<HTMLDivElement>(null);
  const isOnScreen = useIsOnScreen(element);
  const Kind = KINDS[widget.kind];
  const style = { "--span": Math.min(widget.span ?? 1, columns) } as CSSProperties;
  return (
    <div className={onRemove ? "cell removable" : "cell"} ref={element} style={style}>
      <Kind widget={widget} isOnScreen={isOnScreen} />
      {onRemove && (
        <IconButton icon="close" label={`Remove ${widget.signals[0].name}`} onClick={onRemove} />
      )}
    </div>
  );
}

const keyOf = (widget: Widget, place: number) =>
  `${place} ${widget.kind} ${widget.signals[0]?.name}`;

function Section({ group, onRemove }: { group: Group; onRemove?: (name: string) => void }) {
  const [isOpen, setIsOpen] = useState(group.open);
  const style = { "--width": group.width, "--columns": group.columns } as CSSProperties;
  return (
    <section className="group" style={style} aria-label={group.title}>
      {(group.title || !group.open) && (
        <h2>
          <button type="button" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
            {group.title}
            {!isOpen && <span className="count">{group.widgets.length}</span>}
          </button>
        </h2>
      )}
      {isOpen && (
        <div className="cells">
          {group.widgets.map((widget, place) => (
            <Cell
              key={keyOf(widget, place)}
              widget={widget}
              columns={group.columns}
              onRemove={onRemove && (() => onRemove(widget.signals[0].name))}
            />
          ))}
        </div>
      )}
    </section>
  );
}

function matching(widgets: Widget[], query: string): Widget[] {
  const words = query.toLowerCase().split(/\s+/);
  return widgets.filter((widget) => {
    const parts = widget.signals.flatMap((signal) => [signal.name, signal.description]);
    const text = [widget.label, ...parts].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

interface Props {
  layout: Layout;
  added: string[];
  onRemove: (name: string) => void;
}

export const Panel = memo(function Panel({ layout, added, onRemove }: Props) {
  const [query, setQuery] = useState("");
  const signals = useAnswer<Signal[]>("describe", { names: added }, layout.run);
  const plots = useMemo(
    () => (signals ?? []).map((signal): Widget => ({ kind: "plot", signals: [signal] })),
    [signals],
  );
  const all = layout.groups.flatMap((group) => group.widgets);
  const found = query.trim() ? matching(all, query.trim()) : null;
  const wide = (title: string, widgets: Widget[]): Group => {
    return { title, widgets, width: 12, columns: Math.min(3, widgets.length || 1), open: true };
  };
  const more = found && found.length > MOST_MATCHES ? `, of which ${MOST_MATCHES} are shown` : "";
  return (
    <div className="panel">
      {all.length >= SEARCHABLE_FROM && (
        <input
          type="search"
          className="filter"
          aria-label="Filter the panel"
          placeholder={`Filter ${all.length} widgets`}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      {plots.length > 0 && <Section group={wide("Added plots", plots)} onRemove={onRemove} />}
      {found && (
        <Section group={wide(`${found.length} found${more}`, found.slice(0, MOST_MATCHES))} />
      )}
      {!found &&
        layout.groups.map((group, place) => (
          <Section key={`${group.title} ${String(place)}`} group={group} />
        ))}
      {!all.length && !plots.length && (
        <p className="empty">
          This rig shows nothing yet. Plot a variable, or add widgets in the diagram.
        </p>
      )}
    </div>
  );
});
