// A result as a video. Each frame is drawn for its own time, however long that takes.

import {
  BufferTarget,
  CanvasSource,
  getFirstEncodableVideoCodec,
  Mp4OutputFormat,
  Output,
  QUALITY_HIGH,
  WebMOutputFormat,
} from "mediabunny";
import { feed } from "./feed";
import type { Viewer } from "./Viewer";

const RATE = 30; // frames in a second
const LONGEST = 600; // seconds

export interface Job {
  viewer: Viewer;
  title: string;
  start: number;
  stop: number;
  speed: number;
  caption: (time: number) => string;
  onProgress: (share: number) => void;
  signal: AbortSignal;
}

function stamp(pen: CanvasRenderingContext2D, text: string): void {
  const size = Math.max(12, pen.canvas.height / 32);
  const top = pen.canvas.height - 2.4 * size;
  pen.font = `${size}px monospace`;
  pen.fillStyle = "#10151db0";
  pen.fillRect(0.8 * size, top, pen.measureText(text).width + size, 1.6 * size);
  pen.fillStyle = "#ffffff";
  pen.fillText(text, 1.3 * size, top + 1.15 * size);
}

/** Has the browser save a file of the view's size: MP4 where it can make one, or else WebM. */
export async function saveVideo(job: Job): Promise<void> {
  const { viewer, start, stop, speed } = job;
  const count = Math.ceil(((stop - start) / speed) * RATE - 1e-6) + 1;
  if (count > LONGEST * RATE + 1)
    throw new Error(`A video lasts at most ${LONGEST / 60} minutes. Choose a higher speed.`);
  const size = { width: viewer.canvas.width & ~1, height: viewer.canvas.height & ~1 };
  const codec = await getFirstEncodableVideoCodec(["avc", "vp9", "vp8"], size);
  if (!codec)
    throw new Error("This browser cannot make videos here. Use a recent one, through localhost.");
  const canvas = Object.assign(document.createElement("canvas"), size);
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const format = codec === "avc" ? new Mp4OutputFormat() : new WebMOutputFormat();
  const output = new Output({ format, target: new BufferTarget() });
  const frames = new CanvasSource(canvas, { codec, bitrate: QUALITY_HIGH });
  output.addVideoTrack(frames, { frameRate: RATE });
  await output.start();
  try {
    await feed.alone(async () => {
      for (let i = 0; i < count && !job.signal.aborted; i++) {
        if (!(await feed.ask({ time: Math.min(stop, start + (i * speed) / RATE) })))
          throw new Error("The connection was lost. Start `om2rt view` again.");
        viewer.draw();
        pen.drawImage(viewer.canvas, 0, 0, size.width, size.height);
        stamp(pen, job.caption(feed.state.pose?.time ?? 0));
        await frames.add(i / RATE, 1 / RATE);
        job.onProgress((i + 1) / count);
      }
    });
    if (job.signal.aborted) return;
    await output.finalize();
  } finally {
    if (output.state === "started") await output.cancel();
  }
  const file = new Blob([output.target.buffer as ArrayBuffer], { type: format.mimeType });
  const href = URL.createObjectURL(file);
  const download = job.title.split(".").at(-1) + format.fileExtension;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
