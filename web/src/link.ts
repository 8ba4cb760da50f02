// The connection to the rig. om2rt/_dashboard/viewer.py describes its messages.

import { decode, History } from "./history";
import type { Layout, Status } from "./types";

const RETRY_MS = 500;
const SILENCE_MS = 5000; // A connection can die without a word, as when a tablet sleeps.
const LOG_LINES = 200;

export interface State {
  isConnected: boolean;
  layout: Layout | null;
  status: Status | null;
  log: string[];
  /** The latest refusal, until the user has seen it. */
  notice: string | null;
}

type Waiting = { resolve: (result: never) => void; reject: (error: Error) => void };

export class Link {
  readonly history = new History();
  state: State = { isConnected: false, layout: null, status: null, log: [], notice: null };
  private socket: WebSocket | null = null;
  private listeners = new Set<() => void>();
  private waiting = new Map<number, Waiting>();
  private count = 0;
  private heard = 0;
  private watched = new Map<string, number>();
  private watchTimer = 0;
  private unsent: Record<string, unknown> = {};
  private isWriting = false;

  open(): void {
    this.connect();
    setInterval(() => {
      if (this.state.isConnected && performance.now() - this.heard > SILENCE_MS) this.lose();
    }, 1000);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  private change(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }

  private connect(): void {
    const address = new URL("socket", location.href);
    address.protocol = location.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.heard = performance.now();
      this.change({ isConnected: true, log: [] });
      this.sendWatched();
    };
    socket.onmessage = (event) => this.receive(event.data);
    socket.onclose = () => this.lose();
  }

  private lose(): void {
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = null;
    for (const { reject } of this.waiting.values()) reject(new Error(""));
    this.waiting.clear();
    this.unsent = {};
    if (this.state.isConnected) this.change({ isConnected: false });
    setTimeout(() => this.connect(), RETRY_MS);
  }

  private receive(data: string | ArrayBuffer): void {
    this.heard = performance.now();
    if (typeof data !== "string") {
      this.history.add(decode(data));
      return;
    }
    const message = JSON.parse(data);
    if (message.type === "layout") {
      this.history.clear();
      this.change({ layout: message });
      this.sendWatched();
    } else if (message.type === "status") {
      const lines: string[] = message.lines;
      const log = lines.length ? [...this.state.log, ...lines].slice(-LOG_LINES) : this.state.log;
      this.change({ status: message, log });
    } else {
      const waiting = this.waiting.get(message.id);
      this.waiting.delete(message.id);
      if ("error" in message) waiting?.reject(new Error(message.error));
      else waiting?.resolve(message.result as never);
    }
  }

  /** Makes a request. A refusal is shown to the user, and gives undefined. */
  async ask<T = null>(op: string, parameters: object = {}): Promise<T | undefined> {
    if (this.socket?.readyState !== WebSocket.OPEN) return undefined;
    const id = ++this.count;
    this.socket.send(JSON.stringify({ id, op, arguments: parameters }));
    try {
      return await new Promise<T>((resolve, reject) => this.waiting.set(id, { resolve, reject }));
    } catch (error) {
      if ((error as Error).message) this.notify((error as Error).message);
      return undefined;
    }
  }

  notify(notice: string | null): void {
    this.change({ notice });
  }

  /** Sets a value. While one write is under way, only the latest of each signal's is kept. */
  async write(name: string, value: unknown): Promise<void> {
    this.unsent[name] = value;
    if (this.isWriting) return;
    this.isWriting = true;
    while (Object.keys(this.unsent).length) {
      const values = this.unsent;
      this.unsent = {};
      await this.ask("write", { values });
    }
    this.isWriting = false;
  }

  /** Has the server send some signals, until the returned function is called. */
  watch(names: string[]): () => void {
    const count = (by: number) => {
      for (const name of names) this.watched.set(name, (this.watched.get(name) ?? 0) + by);
      this.watchTimer ||= window.setTimeout(() => this.sendWatched(), 30);
    };
    count(1);
    return () => count(-1);
  }

  private async sendWatched(): Promise<void> {
    this.watchTimer = 0;
    for (const [name, users] of this.watched) if (!users) this.watched.delete(name);
    await this.ask("watch", { names: [...this.watched.keys()] });
  }
}

export const link = new Link();
