// The recent past of the watched signals: a copy of the ring in om2rt/_dashboard/history.py.

export const CAPACITY = 16384;

interface Column {
  least: Float64Array;
  greatest: Float64Array;
  last: Float64Array;
}

/** Rows `first` to `head`: their times, and then each signal's least, greatest and last values. */
export interface Frame {
  tail: number;
  first: number;
  head: number;
  isUpdate: boolean;
  names: string[];
  numbers: Float64Array;
}

export function decode(buffer: ArrayBuffer): Frame {
  const size = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, size)));
  return { ...header, numbers: new Float64Array(buffer, 4 + size) };
}

const blank = () => new Float64Array(CAPACITY).fill(Number.NaN);

export class History {
  /** Grows with each change, so that a plot can tell whether to draw. */
  version = 0;
  private head = 0;
  private tail = 0;
  private times = blank();
  private columns = new Map<string, Column>();

  clear(): void {
    this.head = this.tail = 0;
    this.columns.clear();
    this.version++;
  }

  add(frame: Frame): void {
    const count = frame.head - frame.first;
    let offset = 0;
    const fill = (ring: Float64Array) => {
      for (let i = 0; i < count; i++) ring[(frame.first + i) % CAPACITY] = frame.numbers[offset++];
    };
    fill(this.times);
    for (const name of frame.names) {
      const column = this.columns.get(name) ?? { least: blank(), greatest: blank(), last: blank() };
      this.columns.set(name, column);
      for (const ring of [column.least, column.greatest, column.last]) fill(ring);
    }
    // A signal that new rows lack is no longer watched. If it is again, it comes whole.
    if (frame.isUpdate) {
      for (const name of this.columns.keys()) {
        if (!frame.names.includes(name)) this.columns.delete(name);
      }
    }
    this.head = frame.head;
    this.tail = frame.tail;
    this.version++;
  }

  get time(): number {
    return this.head > this.tail ? this.times[(this.head - 1) % CAPACITY] : Number.NaN;
  }

  latest(name: string): number {
    const column = this.head > this.tail ? this.columns.get(name) : undefined;
    return column ? column.last[(this.head - 1) % CAPACITY] : Number.NaN;
  }

  /** The number of the first row at or after a time. */
  private rowAt(time: number): number {
    let [low, high] = [this.tail, this.head];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.times[middle % CAPACITY] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * Thins the rows between two times to two points in each bucket: the least and the greatest
   * value, in the order in which they came. Returns the times, and then a curve for each name.
   */
  envelope(names: string[], from: number, to: number, buckets: number): number[][] {
    const first = Math.max(this.tail, this.rowAt(from) - 1);
    const end = Math.min(this.head, this.rowAt(to) + 1);
    const width = (to - from) / buckets;
    const times: number[] = [];
    const curves = names.map((): number[] => []);
    // Buckets are fixed in time, so that a curve does not shimmer as it scrolls.
    const bucketOf = (row: number) => Math.floor(this.times[row % CAPACITY] / width);
    for (let row = first, next = first; row < end; row = next) {
      do next++;
      while (next < end && bucketOf(next) === bucketOf(row));
      times.push(this.times[row % CAPACITY], this.times[(next - 1) % CAPACITY]);
      for (const [i, name] of names.entries()) {
        curves[i].push(...extremes(this.columns.get(name), row, next));
      }
    }
    return [times, ...curves];
  }

  /** Pairs of simultaneous values since a time. Thinning keeps the extremes of both signals. */
  path(x: string, y: string, from: number, buckets: number): [number[], number[]] {
    const [across, upward] = [this.columns.get(x)?.last, this.columns.get(y)?.last];
    const path: [number[], number[]] = [[], []];
    if (!across || !upward) return path;
    const first = this.rowAt(from);
    const size = Math.max(1, Math.ceil((this.head - first) / buckets));
    for (let row = first; row < this.head; ) {
      const next = Math.min(this.head, (Math.floor(row / size) + 1) * size);
      const rows = [across, upward].flatMap((ring) => extremeRows(ring, ring, row, next));
      for (const kept of [...new Set([...rows, next - 1])].sort((a, b) => a - b)) {
        const point = [across[kept % CAPACITY], upward[kept % CAPACITY]];
        if (!point.every(Number.isFinite)) continue;
        path[0].push(point[0]);
        path[1].push(point[1]);
      }
      row = next;
    }
    return path;
  }
}

function extremeRows(least: Float64Array, greatest: Float64Array, from: number, to: number) {
  let [low, high] = [from, from];
  for (let row = from + 1; row < to; row++) {
    const [bottom, top] = [least[low % CAPACITY], greatest[high % CAPACITY]];
    if (least[row % CAPACITY] < bottom || Number.isNaN(bottom)) low = row;
    if (greatest[row % CAPACITY] > top || Number.isNaN(top)) high = row;
  }
  return [low, high];
}

function extremes(column: Column | undefined, from: number, to: number): [number, number] {
  if (!column) return [Number.NaN, Number.NaN];
  const [low, high] = extremeRows(column.least, column.greatest, from, to);
  const [least, greatest] = [column.least[low % CAPACITY], column.greatest[high % CAPACITY]];
  const last = column.last[low % CAPACITY];
  const rises = low === high ? greatest - last <= last - least : low < high;
  return rises ? [least, greatest] : [greatest, least];
}
