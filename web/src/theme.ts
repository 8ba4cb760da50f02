import { createContext, useEffect, useSyncExternalStore } from "react";
import { useKept } from "./hooks";

export const IsDark = createContext(false);

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function subscribeToSystemTheme(listener: () => void) {
  systemIsDark.addEventListener("change", listener);
  return () => systemIsDark.removeEventListener("change", listener);
}

/** Whether the page is dark, and a function that changes that. */
export function useTheme(): [boolean, () => void] {
  const byDefault = useSyncExternalStore(subscribeToSystemTheme, () => systemIsDark.matches);
  const [chosen, choose] = useKept<boolean | null>("dark", null);
  const isDark = chosen ?? byDefault;
  useEffect(() => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
  }, [isDark]);
  return [isDark, () => choose(!isDark)];
}

/** What a canvas needs. style.css has the same colours for the rest of the page. */
export function plotColours(isDark: boolean) {
  return isDark
    ? {
        text: "#93a0b2",
        grid: "#252d39",
        curves: [
          "#58a6ff",
          "#ffa657",
          "#3fd0a0",
          "#f778ba",
          "#d2a8ff",
          "#e3c94b",
          "#5fd3ea",
          "#ff7b72",
        ],
      }
    : {
        text: "#5c6878",
        grid: "#e8ecf1",
        curves: [
          "#1668dc",
          "#d9650a",
          "#0c8a62",
          "#c2358a",
          "#7a4ad1",
          "#94780a",
          "#0b87a3",
          "#cf2e2e",
        ],
      };
}
