// Where the modules go that the config gives no place.

import { Graph, layout } from "@dagrejs/dagre";
import type { Draft, Module } from "../types";

export const NODE_WIDTH = 290;

const heightOf = (module: Module) => 56 + 24 * (module.inputs.length + module.outputs.length);

/** Signals flow from left to right. */
export function places(draft: Draft): Map<string, { x: number; y: number }> {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 40, ranksep: 70 });
  for (const module of draft.modules) {
    graph.setNode(module.name, { width: NODE_WIDTH, height: heightOf(module) });
  }
  for (const { from, to } of draft.wires) graph.setEdge(from.module, to.module, {});
  layout(graph);
  return new Map(
    draft.modules.map((module) => {
      const { x, y } = graph.node(module.name);
      const place = { x: module.x ?? x - NODE_WIDTH / 2, y: module.y ?? y - heightOf(module) / 2 };
      return [module.name, place];
    }),
  );
}
