// The modules and their wiring, with live values. It is also the editor of the config.

import {
  Background,
  Controls,
  type Edge,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/style.css";
import { useContext, useEffect, useMemo, useState } from "react";
import { useAnswer, useLink } from "../hooks";
import { link } from "../link";
import { IsDark } from "../theme";
import type { Draft, Layout } from "../types";
import "./diagram.css";
import { type Edit, ModuleInspector, Palette, WireInspector } from "./Inspector";
import { ModuleNode, type ModuleNodeType } from "./ModuleNode";
import { places } from "./placing";
import { WireEdge } from "./WireEdge";

const NODE_TYPES = { module: ModuleNode };
const EDGE_TYPES = { wire: WireEdge };
const FIT = { maxZoom: 1.1, padding: "32px" } as const;

type Selection = { kind: "module" | "wire"; id: string } | null;

/** A module that the user has dragged stays there until the config has its new place. */
function nodesOf(draft: Draft, before: ModuleNodeType[]): ModuleNodeType[] {
  const placed = places(draft);
  return draft.modules.map((module) => {
    const old = before.find((node) => node.id === module.name);
    const position = (old?.dragging && old.position) || placed.get(module.name) || { x: 0, y: 0 };
    return { ...old, id: module.name, type: "module", position, data: { module } };
  });
}

function edgesOf(draft: Draft, selection: Selection): Edge[] {
  return draft.wires.map(({ from, to, delays }, place) => ({
    data: { lane: place % 6 },
    id: to.signal,
    type: "wire",
    source: from.module,
    sourceHandle: from.signal,
    target: to.module,
    targetHandle: to.signal,
    label: delays ? "delay" : undefined,
    selected: selection?.kind === "wire" && selection.id === to.signal,
  }));
}

function Editor({ layout }: { layout: Layout }) {
  const isDark = useContext(IsDark);
  const revision = useLink((state) => state.status?.draft);
  const draft = useAnswer<Draft>("draft", {}, [layout.run, revision]);
  const [nodes, setNodes] = useState<ModuleNodeType[]>([]);
  const [selection, select] = useState<Selection>(null);
  const [pending, setPending] = useState(0);
  const { fitView } = useReactFlow();
  const edges = useMemo(() => (draft ? edgesOf(draft, selection) : []), [draft, selection]);
  useEffect(() => draft && setNodes((before) => nodesOf(draft, before)), [draft]);
  const shape = `${nodes.length} ${edges.length} ${selection !== null}`;
  useEffect(() => {
    const timer = shape ? setTimeout(() => fitView(FIT), 150) : undefined;
    return () => clearTimeout(timer);
  }, [shape, fitView]);
  if (!draft) return null;

  const edit: Edit = async (action, parameters = {}) => {
    setPending((count) => count + 1);
    await link.ask("edit", { action, arguments: parameters });
    setPending((count) => count - 1);
  };
  const module = draft.modules.find((m) => selection?.kind === "module" && m.name === selection.id);
  const wire = draft.wires.find((w) => selection?.kind === "wire" && w.to.signal === selection.id);
  const state = pending
    ? "Working…"
    : draft.isSaved
      ? `${layout.file} is saved`
      : `${layout.file} is not saved`;
  return (
    <div className="editor">
      <div className="sheet">
        <div className="toolbar">
          <Palette draft={draft} onAdd={(label) => edit("add", { label })} />
          <button type="button" disabled={!draft.canUndo} onClick={() => edit("undo")}>
            Undo
          </button>
          <button type="button" disabled={!draft.canUndo} onClick={() => edit("discard")}>
            Discard
          </button>
          <output aria-label="Draft">{state}</output>
          <button
            type="button"
            className="primary"
            disabled={draft.isSaved || draft.problems.length > 0}
            onClick={() => edit("save")}
          >
            Save and run
          </button>
        </div>
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          forceColorMode={isDark ? "dark" : "light"}
          minZoom={0.1}
          deleteKeyCode={null}
          onNodesChange={(changes) => setNodes((before) => changes.applyTo(before))}
          onNodeClick={(_, node) => select({ kind: "module", id: node.id })}
          onEdgeClick={(_, edge) => select({ kind: "wire", id: edge.id })}
          onPaneClick={() => select(null)}
          onNodeDragStop={(_, node) =>
            node.data.module.isOwn && edit("move", { module: node.id, ...node.position })
          }
          onConnect={(ends) => edit("connect", { from: ends.sourceHandle, to: ends.targetHandle })}
        >
          <Background gap={20} />
          <Controls showInteractive={false} fitViewOptions={FIT} />
        </ReactFlow>
        {draft.problems.length > 0 && (
          <pre className="banner bad" role="alert">
            {draft.problems.join("\n")}
          </pre>
        )}
      </div>
      {module && <ModuleInspector key={module.name} {...{ module, revision, edit }} />}
      {wire && <WireInspector {...{ wire, edit }} />}
    </div>
  );
}

export default function Diagram({ layout }: { layout: Layout }) {
  return (
    <ReactFlowProvider>
      <Editor layout={layout} />
    </ReactFlowProvider>
  );
}
