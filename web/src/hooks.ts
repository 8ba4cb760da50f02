import { type RefObject, useEffect, useState, useSyncExternalStore } from "react";
import { shown } from "./format";
import { link, type State } from "./link";
import type { Signal } from "./types";

const READOUT_MS = 100;

/** A part of the link's state. `pick` must return something that is already in it. */
export function useLink<T>(pick: (state: State) => T): T {
  return useSyncExternalStore(link.subscribe, () => pick(link.state));
}

export function useWatch(names: string[], isWanted = true): void {
  const key = JSON.stringify(names);
  useEffect(() => (isWanted ? link.watch(JSON.parse(key)) : undefined), [key, isWanted]);
}

const readers = new Set<() => void>();
setInterval(() => {
  for (const reader of readers) reader();
}, READOUT_MS);

function subscribeToReadouts(reader: () => void) {
  readers.add(reader);
  return () => readers.delete(reader);
}

/** A signal's present value in the unit that is shown, as often as a person can read it. */
export function useValue(signal: Signal, isWanted = true): number {
  useWatch([signal.name], isWanted);
  const value = useSyncExternalStore(subscribeToReadouts, () => link.history.latest(signal.name));
  return shown(signal, value);
}

/** Text that changes when any of some signals does. */
export function useLatest(names: string[], isWanted = true): string {
  useWatch(names, isWanted);
  const read = () => names.map((name) => link.history.latest(name)).join();
  return useSyncExternalStore(subscribeToReadouts, read);
}

export function useIsOnScreen(element: RefObject<Element | null>): boolean {
  const [isOnScreen, setIsOnScreen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setIsOnScreen(entries[entries.length - 1].isIntersecting),
      { rootMargin: "200px" },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return isOnScreen;
}

/** State that the browser keeps across reloads. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(() => {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "");
    } catch {
      return initial;
    }
  });
  const keep = (next: T) => {
    setValue(next);
    try {
      localStorage.setItem(key, JSON.stringify(next));
    } catch {
      // Without storage it lasts as long as the page.
    }
  };
  return [value, keep];
}

/** The answer to a request, which is made again when its arguments or `revision` change. */
export function useAnswer<T>(op: string, parameters: object, revision: unknown): T | undefined {
  const [answer, setAnswer] = useState<T>();
  const key = JSON.stringify([parameters, revision]);
  useEffect(() => {
    let isCurrent = true;
    link.ask<T>(op, JSON.parse(key)[0]).then((result) => isCurrent && result && setAnswer(result));
    return () => {
      isCurrent = false;
    };
  }, [op, key]);
  return answer;
}
