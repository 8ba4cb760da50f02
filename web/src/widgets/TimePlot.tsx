import { useContext, useMemo, useRef, useState } from "react";
import uPlot from "uplot";
import { shortText, shown, unitText, valueText } from "../format";
import { useValue } from "../hooks";
import { IconButton } from "../Icon";
import { link } from "../link";
import { IsDark, plotColours } from "../theme";
import type { Signal, Widget } from "../types";
import { axis, type Drawing, padded, type Range, useChart, widthOfValues } from "./chart";
import { Caption, type WidgetProps } from "./inputs";

/** What is shown: the latest `span` seconds, or a range that stands still. */
interface View {
  span: number;
  zoom: Range | null;
  isDrawn: boolean;
}

type Cursor = (number | null)[] | null; // the time, and each signal's value

function rangeOf(view: View): Range {
  const start = link.state.layout?.start ?? 0;
  const end = Math.max(link.history.time || start, start + view.span);
  return view.zoom ?? [end - view.span, end];
}

function drawingOf(
  widget: Widget,
  isDark: boolean,
  view: View,
  onZoom: (zoom: Range) => void,
  onCursor: (cursor: Cursor) => void,
): Drawing {
  const { signals } = widget;
  const { curves } = plotColours(isDark);
  // The first unit is on the left, and all others share the right.
  const scaleOf = (signal: Signal) => (signal.unit === signals[0].unit ? "y" : "right");
  const unitsOf = (scale: string) =>
    [...new Set(signals.filter((s) => scaleOf(s) === scale).map((s) => unitText(s.unit)))].join(
      ", ",
    );
  const upward = (scale: string) => ({
    scale,
    label: unitsOf(scale) || undefined,
    size: widthOfValues,
    space: 28,
  });
  const hasRight = signals.some((signal) => scaleOf(signal) === "right");
  const fitted = (low: number | null, high: number | null): Range => {
    const [min, max] = padded(low, high);
    const span = max - min;
    const bottom = widget.min ?? Math.min(min, (widget.max ?? max) - span);
    return [bottom, widget.max ?? Math.max(max, bottom + span)];
  };

  const options: Drawing["options"] = {
    legend: { show: false },
    padding: [8, hasRight ? 0 : 14, 0, 0],
    cursor: { y: false, drag: { x: true, y: false, setScale: false }, points: { size: 6 } },
    scales: {
      x: { time: false, range: () => rangeOf(view) },
      y: { range: (_, low, high) => fitted(low, high) },
      right: { range: (_, low, high) => padded(low, high) },
    },
    axes: [
      axis(isDark, {
        size: 22,
        space: 70,
        values: (_, all) => all.map((t) => `${shortText(t, 10)} s`),
      }),
      axis(isDark, upward("y")),
      ...(hasRight ? [axis(isDark, { ...upward("right"), side: 1, grid: { show: false } })] : []),
    ],
    series: [
      {},
      ...signals.map((signal, i) => ({
        scale: scaleOf(signal),
        stroke: curves[i % curves.length],
        width: 1.5,
        pxAlign: false,
        points: { show: false },
        paths: signal.type === "Real" ? undefined : uPlot.paths.stepped?.({ align: 1 }),
      })),
    ],
    hooks: {
      setSelect: [
        (chart) => {
          const { left, width } = chart.select;
          if (width > 3) onZoom([chart.posToVal(left, "x"), chart.posToVal(left + width, "x")]);
          chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
        },
      ],
      setCursor: [
        ({ cursor: { idx }, data }) =>
          onCursor(idx == null ? null : data.map((c) => c[idx] ?? null)),
      ],
    },
  };

  view.isDrawn = false;
  const draw = (chart: uPlot, isNew: boolean) => {
    // A zoomed plot is left alone, so that it outlasts the history.
    if (view.isDrawn && (view.zoom || !isNew)) return;
    view.isDrawn = true;
    const names = signals.map((signal) => signal.name);
    const [times, ...all] = link.history.envelope(names, ...rangeOf(view), chart.width || 1);
    const converted = all.map((curve, i) =>
      curve.map((value) => (Number.isFinite(value) ? shown(signals[i], value) : null)),
    );
    chart.setData([times, ...converted]);
  };
  return { options, draw };
}

function Entry(props: {
  signal: Signal;
  colour: string;
  at?: number | null;
  isOnScreen: boolean;
  isNamed: boolean;
}) {
  const { signal } = props;
  const live = useValue(signal, props.isOnScreen);
  const value = props.at === undefined ? live : (props.at ?? Number.NaN);
  return (
    <span className="key" title={signal.description}>
      <i style={{ background: props.colour }} />
      {props.isNamed && signal.label}
      <output aria-live="off" aria-label={signal.name}>
        {valueText(signal, value)}
      </output>
      <span className="unit">{unitText(signal.unit)}</span>
    </span>
  );
}

export function TimePlot({ widget, isOnScreen }: WidgetProps) {
  const isDark = useContext(IsDark);
  const box = useRef<HTMLDivElement>(null);
  const [view] = useState<View>({ span: widget.window ?? 10, zoom: null, isDrawn: false });
  const [isZoomed, setIsZoomed] = useState(false);
  const [cursor, setCursor] = useState<Cursor>(null);
  const zoomTo = useRef((zoom: Range | null) => {
    Object.assign(view, { zoom, isDrawn: false });
    setIsZoomed(zoom !== null);
  }).current;
  const widen = (factor: number) => {
    const [from, to] = rangeOf(view);
    const half = (factor * (to - from)) / 2;
    if (!view.zoom) view.span = Math.max(1e-6, Math.min(1e7, view.span * factor));
    zoomTo(view.zoom && [(from + to) / 2 - half, (from + to) / 2 + half]);
  };
  const drawing = useMemo(
    () => (isOnScreen ? drawingOf(widget, isDark, view, zoomTo, setCursor) : null),
    [widget, isDark, isOnScreen, view, zoomTo],
  );
  useChart(box, drawing);

  const { curves } = plotColours(isDark);
  const isAlone = widget.signals.length === 1;
  return (
    <figure className="plot">
      <figcaption>
        {(isAlone || widget.label) && <Caption widget={widget} />}
        <span className="keys">
          {cursor && <span className="unit">at {shortText(cursor[0] ?? Number.NaN)} s</span>}
          {widget.signals.map((signal, i) => (
            <Entry
              key={signal.name}
              {...{ signal, isOnScreen }}
              isNamed={!isAlone}
              colour={curves[i % curves.length]}
              at={cursor?.[i + 1]}
            />
          ))}
        </span>
        <span className="tools">
          {isZoomed && (
            <button type="button" className="primary" onClick={() => zoomTo(null)}>
              Follow
            </button>
          )}
          <IconButton icon="minus" label="Show more time" onClick={() => widen(2)} />
          <IconButton icon="plus" label="Show less time" onClick={() => widen(0.5)} />
        </span>
      </figcaption>
      <div className="canvas" ref={box} />
    </figure>
  );
}
