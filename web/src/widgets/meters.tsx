// The widgets that show one value.

import { shortText, unitText, valueText } from "../format";
import { useValue } from "../hooks";
import { Caption, titleOf, type WidgetProps } from "./inputs";

export function Readout({ widget, isOnScreen }: WidgetProps) {
  const [signal] = widget.signals;
  const value = useValue(signal, isOnScreen);
  return (
    <div className="line">
      <Caption widget={widget} />
      <span className="readout">
        <output aria-live="off" aria-label={titleOf(widget)}>
          {valueText(signal, value, widget.decimals)}
        </output>
        <span className="unit">{unitText(signal.unit)}</span>
      </span>
    </div>
  );
}

const SWEEP = (4 / 3) * Math.PI;

function point(share: number, radius: number): [number, number] {
  const angle = (share - 0.5) * SWEEP;
  return [100 + radius * Math.sin(angle), 92 - radius * Math.cos(angle)];
}

/** Round numbers between two ends. */
function ticks(min: number, max: number): number[] {
  const power = 10 ** Math.floor(Math.log10((max - min) / 6));
  const step = power * ([1, 2, 5].find((n) => (max - min) / (n * power) <= 6) ?? 10);
  const first = Math.ceil(min / step - 1e-9);
  const length = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

const ARC = `M${point(0, 82)}A82 82 0 1 1 ${point(1, 82)}`;

export function Gauge({ widget, isOnScreen }: WidgetProps) {
  const [signal] = widget.signals;
  const value = useValue(signal, isOnScreen);
  const [min, max] = [widget.min ?? signal.min, widget.max ?? signal.max];
  const shareOf = (number: number) => Math.max(0, Math.min(1, (number - min) / (max - min))) || 0;
  const [from, to] = [shareOf(0), shareOf(value || 0)].sort((a, b) => a - b);
  const lit = { strokeDasharray: `${to - from} 2`, strokeDashoffset: -from };
  return (
    <div className="gauge">
      <Caption widget={widget} />
      <svg viewBox="0 0 200 142" role="img" aria-label={titleOf(widget)}>
        <path className="track" d={ARC} />
        <path
          className={value < min || value > max ? "lit beyond" : "lit"}
          d={ARC}
          pathLength={1}
          style={lit}
        />
        {ticks(min, max).map((tick) => {
          const [x, y] = point(shareOf(tick), 57);
          return (
            <g key={tick}>
              <path
                className="tick"
                d={`M${point(shareOf(tick), 70)}L${point(shareOf(tick), 75)}`}
              />
              <text className="mark" x={x} y={y + 3}>
                {shortText(tick, 4)}
              </text>
            </g>
          );
        })}
        <text className="reading" x="100" y="100">
          {valueText(signal, value)}
        </text>
        <text className="mark" x="100" y="117">
          {unitText(signal.unit)}
        </text>
      </svg>
    </div>
  );
}
