import { createContext } from "react";

export const IsDark = createContext(false);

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
