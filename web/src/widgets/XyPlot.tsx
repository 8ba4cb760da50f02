import { useContext, useMemo, useRef, useState } from "react";
import type uPlot from "uplot";
import { numberText, shown, unitText } from "../format";
import { useWatch } from "../hooks";
import { link } from "../link";
import { IsDark, plotColours } from "../theme";
import type { Signal, Widget } from "../types";
import { axis, type Drawing, padded, type Range, useChart, widthOfValues } from "./chart";
import type { WidgetProps } from "./inputs";

type Zoom = { x: Range; y: Range } | null;

const labelOf = ({ label, unit }: Signal) =>
  unitText(unit) ? `${label} in ${unitText(unit)}` : label;

function drawingOf(
  widget: Widget,
  isDark: boolean,
  zoom: Zoom,
  onZoom: (zoom: Zoom) => void,
  onCursor: (point: Range | null) => void,
): Drawing {
  const [x, y] = widget.signals;
  const [colour] = plotColours(isDark).curves;
  let points: [number[], number[]] = [[], []];
  const range = (values: number[]) => padded(Math.min(...values), Math.max(...values));

  // The line follows the points in their order, and ends in a dot at the present.
  const paths = (chart: uPlot) => {
    const [stroke, fill] = [new Path2D(), new Path2D()];
    let at: Range | null = null;
    for (const [i, across] of points[0].entries()) {
      at = [chart.valToPos(across, "x", true), chart.valToPos(points[1][i], "y", true)];
      stroke.lineTo(...at);
    }
    if (at) fill.arc(...at, 3.5 * devicePixelRatio, 0, 2 * Math.PI);
    return { stroke, fill };
  };

  const options: Drawing["options"] = {
    mode: 2,
    legend: { show: false },
    padding: [8, 14, 0, 0],
    cursor: {
      drag: { x: true, y: true, setScale: false },
      points: { show: false },
      dataIdx: () => null,
    },
    scales: {
      x: { time: false, range: () => zoom?.x ?? range(points[0]) },
      y: { range: () => zoom?.y ?? range(points[1]) },
    },
    axes: [
      axis(isDark, { size: 22, label: labelOf(x) }),
      axis(isDark, { label: labelOf(y), size: widthOfValues, space: 28 }),
    ],
    series: [
      {},
      { stroke: colour, fill: colour, width: 1.5, paths, facets: [{ scale: "x" }, { scale: "y" }] },
    ],
    hooks: {
      setSelect: [
        (chart) => {
          const { left, top, width, height } = chart.select;
          if (width < 4 || height < 4) return;
          onZoom({
            x: [chart.posToVal(left, "x"), chart.posToVal(left + width, "x")],
            y: [chart.posToVal(top + height, "y"), chart.posToVal(top, "y")],
          });
        },
      ],
      setCursor: [
        (chart) => {
          const { left = -1, top = -1 } = chart.cursor;
          onCursor(left < 0 ? null : [chart.posToVal(left, "x"), chart.posToVal(top, "y")]);
        },
      ],
    },
  };

  const draw = (chart: uPlot, isNew: boolean) => {
    if (!isNew) return;
    const [across, upward] = link.history.path(
      x.name,
      y.name,
      link.history.time - (widget.window ?? 10),
      1500,
    );
    points = [across.map((value) => shown(x, value)), upward.map((value) => shown(y, value))];
    chart.setData([null, points] as unknown as uPlot.AlignedData);
  };
  return { options, draw };
}

export function XyPlot({ widget, isOnScreen }: WidgetProps) {
  const isDark = useContext(IsDark);
  const box = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState<Zoom>(null);
  const [cursor, setCursor] = useState<Range | null>(null);
  const [x, y] = widget.signals;
  useWatch([x.name, y.name], isOnScreen);
  const drawing = useMemo(
    () => (isOnScreen ? drawingOf(widget, isDark, zoom, setZoom, setCursor) : null),
    [widget, isDark, isOnScreen, zoom],
  );
  useChart(box, drawing);
  const reading = (signal: Signal, value: number) =>
    `${numberText(value, 4)} ${unitText(signal.unit)}`;
  return (
    <figure className="plot">
      <figcaption>
        <span className="caption">
          <b>{widget.label ?? `${y.label} over ${x.label}`}</b>
        </span>
        <span className="keys unit">
          {cursor && `${reading(x, cursor[0])}, ${reading(y, cursor[1])}`}
        </span>
        <span className="tools">
          {zoom && (
            <button type="button" className="primary" onClick={() => setZoom(null)}>
              Show all
            </button>
          )}
        </span>
      </figcaption>
      <div className="canvas" ref={box} />
    </figure>
  );
}
