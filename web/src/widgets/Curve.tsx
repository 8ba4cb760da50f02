// A table: its points, the curve that its method draws through them, and where the run is on it.

import { useContext, useMemo, useRef } from "react";
import type uPlot from "uplot";
import { unitText } from "../format";
import { useAnswer, useLatest, useWatch } from "../hooks";
import { link } from "../link";
import { IsDark, plotColours } from "../theme";
import { axis, type Drawing, padded, useChart, widthOfValues } from "./chart";
import type { WidgetProps } from "./inputs";

type Pairs = [number[], number[]];

/** om2rt/_rig/curves.py makes it. */
interface Table {
  curves: { label: string; line: Pairs; points: Pairs }[];
  across: { unit: string; scale: number; offset: number };
  unit: string;
  method: string;
}

const titled = (name: string, unit: string) =>
  unitText(unit) ? `${name} in ${unitText(unit)}` : name;

function drawingOf(table: Table, marked: string | null, isDark: boolean): Drawing {
  const { curves: colours, text } = plotColours(isDark);
  const range = (side: 0 | 1) => {
    const values = table.curves.flatMap((curve) => [...curve.line[side], ...curve.points[side]]);
    return [Math.min(...values), Math.max(...values)] as [number, number];
  };
  const [across, upward] = [range(0), padded(...range(1))];
  const pixels = (chart: uPlot, [xs, ys]: Pairs) =>
    xs.map((x, i) => [chart.valToPos(x, "x", true), chart.valToPos(ys[i], "y", true)] as const);

  const series = table.curves.map((curve, place): uPlot.Series => {
    const paths = (chart: uPlot) => {
      const [stroke, fill] = [new Path2D(), new Path2D()];
      for (const [x, y] of pixels(chart, curve.line)) stroke.lineTo(x, y);
      for (const [x, y] of pixels(chart, curve.points)) {
        fill.moveTo(x, y);
        fill.arc(x, y, 3.5 * devicePixelRatio, 0, 2 * Math.PI);
      }
      return { stroke, fill };
    };
    const colour = colours[place % colours.length];
    const facets = [{ scale: "x" }, { scale: "y" }];
    return { stroke: colour, fill: colour, width: 1.5, paths, facets };
  });

  const mark = (chart: uPlot) => {
    if (!marked) return;
    const input = table.across.scale * link.history.latest(marked) + table.across.offset;
    if (!(input >= across[0] && input <= across[1])) return;
    const { ctx, bbox } = chart;
    ctx.fillStyle = text;
    ctx.fillRect(chart.valToPos(input, "x", true), bbox.top, devicePixelRatio, bbox.height);
  };

  const options: Drawing["options"] = {
    mode: 2,
    legend: { show: false },
    padding: [8, 14, 0, 0],
    cursor: { show: false },
    scales: { x: { time: false, range: () => across }, y: { range: () => upward } },
    axes: [
      axis(isDark, {
        size: 22,
        label: titled(table.curves[0].label ? "u2" : "u", table.across.unit),
      }),
      axis(isDark, { label: titled("y", table.unit), size: widthOfValues, space: 28 }),
    ],
    series: [{}, ...series],
    hooks: { draw: [mark] },
  };
  const data = [null, ...table.curves.map((curve) => curve.line)] as unknown as uPlot.AlignedData;
  return { options, draw: (chart, isNew) => isNew && chart.setData(data) };
}

export function Curve({ widget, isOnScreen }: WidgetProps) {
  const isDark = useContext(IsDark);
  const box = useRef<HTMLDivElement>(null);
  const marked = widget.marked ?? null;
  const settings = widget.signals.map((signal) => signal.name).filter((name) => name !== marked);
  useWatch(marked ? [marked] : [], isOnScreen);
  const table = useAnswer<Table>("curve", { table: widget.table }, useLatest(settings, isOnScreen));
  const drawing = useMemo(
    () => (isOnScreen && table ? drawingOf(table, marked, isDark) : null),
    [table, marked, isDark, isOnScreen],
  );
  useChart(box, drawing);
  const colours = plotColours(isDark).curves;
  return (
    <figure className="plot" aria-label={widget.label ?? widget.table}>
      <figcaption>
        <span className="caption">
          <b>{widget.label ?? widget.table}</b> <span className="unit">{table?.method}</span>
        </span>
        <span className="keys unit">
          {table?.curves.map((curve, place) => (
            <span key={curve.label} style={{ color: colours[place % colours.length] }}>
              {curve.label}
            </span>
          ))}
        </span>
      </figcaption>
      <div className="canvas" ref={box} />
    </figure>
  );
}
