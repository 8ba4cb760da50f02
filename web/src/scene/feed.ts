// The connection that brings the scene and its poses. om2rt/_dashboard/scenes.py is its other end.

import type { Pose, Scene } from "./types";

const RETRY_MS = 500;
const SILENCE_MS = 20_000;
const IDLE_AFTER = 15; // equal poses
const IDLE_MS = 80;

export interface State {
  isConnected: boolean;
  scene: Scene | null;
  pose: Pose | null;
  error: string | null;
}

interface Answer {
  scene?: Scene | null;
  pose?: Pose | null;
  terrains?: { number: number; points: number[]; extra: number }[];
  error?: string;
}

export const nextFrame = () => new Promise<number>(requestAnimationFrame);
const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));

class Feed {
  state: State = { isConnected: false, scene: null, pose: null, error: null };
  /** What is asked for when nothing else is, such as the time to show. */
  wanted: object = {};
  private socket: WebSocket | null = null;
  private listeners = new Set<() => void>();
  private queue: Promise<unknown> = Promise.resolve();
  private latest = "";
  private repeats = 0;
  private users = 0;
  private isPolling = false;
  private isHeld = false;

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  private change(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }

  /** Keeps poses coming, one for each frame of the display, until the result is called. */
  watch(): () => void {
    this.users++;
    if (!this.isPolling) this.poll();
    return () => this.users--;
  }

  private async poll(): Promise<void> {
    this.isPolling = true;
    while (this.users) {
      if (!this.isHeld && !(await this.ask(this.wanted))) await pause(RETRY_MS);
      if (this.repeats > IDLE_AFTER) await pause(IDLE_MS);
      await nextFrame();
    }
    this.isPolling = false;
  }

  /** Does some work during which no pose comes but those that it asks for. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    this.isHeld = true;
    try {
      return await work();
    } finally {
      this.isHeld = false;
    }
  }

  /** Takes the answer to a request into the state. It gives false if there was none. */
  ask(request: object): Promise<boolean> {
    const done = this.queue.then(async () => {
      const text = await this.exchange(JSON.stringify(request));
      if (text === null) {
        this.socket?.close();
        this.socket = null;
        this.latest = "";
        if (this.state.isConnected) this.change({ isConnected: false });
        return false;
      }
      this.repeats = text === this.latest ? this.repeats + 1 : 0;
      this.latest = text;
      if (!this.repeats) this.take(JSON.parse(text));
      return !this.state.error;
    });
    this.queue = done.catch(() => {});
    return done;
  }

  private take({ scene, pose, terrains, error }: Answer): void {
    // A figure sees this with the next pose, which spares making all the others again.
    for (const { number, ...laid } of terrains ?? [])
      Object.assign(this.state.scene?.shapes[number] ?? {}, laid);
    const changes = scene === undefined ? pose && { pose } : { scene, pose: pose ?? null };
    this.change({ isConnected: true, error: error ?? null, ...changes });
  }

  private exchange(text: string): Promise<string | null> {
    const address = new URL("scene", location.href);
    address.protocol = location.protocol.replace("http", "ws");
    this.socket ??= new WebSocket(address);
    const socket = this.socket;
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(null), SILENCE_MS);
      const end = (answer: string | null) => {
        clearTimeout(timer);
        resolve(answer);
      };
      socket.onmessage = (event) => end(event.data);
      socket.onclose = () => end(null);
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.send(text);
      else if (socket.readyState === WebSocket.OPEN) socket.send(text);
      else end(null);
    });
  }
}

export const feed = new Feed();
