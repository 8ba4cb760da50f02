// What the time plot and the X-Y plot share: a uPlot that fits its box and is drawn when needed.

import { type RefObject, useEffect } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { shortText } from "../format";
import { link } from "../link";
import { plotColours } from "../theme";

export type Range = [number, number];

export function axis(isDark: boolean, more: uPlot.Axis): uPlot.Axis {
  const { text, grid } = plotColours(isDark);
  const font = "11px system-ui, sans-serif";
  return {
    stroke: text,
    font,
    labelFont: font,
    labelSize: 15,
    grid: { stroke: grid, width: 1 },
    ticks: { show: false },
    gap: 4,
    values: (_, splits) => splits.map((split) => shortText(split, 10)),
    ...more,
  };
}

/** An axis that is as wide as its longest number. */
export const widthOfValues: uPlot.Axis["size"] = (_, values) =>
  Math.max(44, 12 + 6.4 * Math.max(0, ...(values ?? []).map((value) => value.length)));

/** A range with a margin, that does not magnify rounding errors. */
export function padded(low: number | null, high: number | null): Range {
  if (low === null || high === null || !(low <= high)) return [-1, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = Math.max(0.07 * (high - low), size * (low === high ? 0.1 : 1e-5), 1e-30);
  return size ? [low - margin, high + margin] : [-1, 1];
}

export interface Drawing {
  options: Omit<uPlot.Options, "width" | "height">;
  /** `isNew` says that the history or the size has changed since the last call. */
  draw: (chart: uPlot, isNew: boolean) => void;
}

/** Keeps a chart in a box while `drawing` is given. */
export function useChart(box: RefObject<HTMLElement | null>, drawing: Drawing | null): void {
  useEffect(() => {
    const element = box.current;
    if (!element || !drawing) return;
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const { mode, series } = drawing.options;
    const empty = series.map((_, place) => (mode !== 2 ? [] : place ? [[], []] : null));
    const chart = new uPlot(
      { ...drawing.options, ...size() },
      empty as unknown as uPlot.AlignedData,
      element,
    );
    let version = -1;
    let frame = requestAnimationFrame(function next() {
      drawing.draw(chart, version !== link.history.version);
      version = link.history.version;
      frame = requestAnimationFrame(next);
    });
    const observer = new ResizeObserver(() => {
      chart.setSize(size());
      version = -1;
    });
    observer.observe(element);
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
      chart.destroy();
    };
  }, [box, drawing]);
}
