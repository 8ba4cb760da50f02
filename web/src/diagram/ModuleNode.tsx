import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { useEffect, useRef } from "react";
import { unitText, valueText } from "../format";
import { useIsOnScreen, useValue } from "../hooks";
import type { Module, Signal } from "../types";
import { NODE_WIDTH } from "./placing";

export type ModuleNodeType = Node<{ module: Module }, "module">;

function Port(props: { module: Module; signal: Signal; isInput: boolean; isOnScreen: boolean }) {
  const { module, signal, isInput } = props;
  const value = useValue(signal, props.isOnScreen);
  return (
    <div className={isInput ? "port in" : "port out"} title={signal.description}>
      <Handle
        id={signal.name}
        type={isInput ? "target" : "source"}
        position={isInput ? Position.Left : Position.Right}
      />
      <span className="name">{signal.name.slice(module.name.length + 1)}</span>
      <output aria-live="off" aria-label={signal.name}>
        {valueText(signal, value)} <span className="unit">{unitText(signal.unit)}</span>
      </output>
    </div>
  );
}

export function ModuleNode({ id, data: { module } }: NodeProps<ModuleNodeType>) {
  const element = useRef<HTMLDivElement>(null);
  const isOnScreen = useIsOnScreen(element);
  const measure = useUpdateNodeInternals();
  const ports = [...module.inputs, ...module.outputs].map((signal) => signal.name).join();
  useEffect(() => {
    if (ports) measure(id);
  }, [id, ports, measure]);
  const side = (signals: Signal[], isInput: boolean) =>
    signals.map((signal) => (
      <Port key={signal.name} {...{ module, signal, isInput, isOnScreen }} />
    ));
  return (
    <div
      className={module.isBroken ? "module broken" : "module"}
      ref={element}
      style={{ width: NODE_WIDTH }}
    >
      <div className="caption">
        <b>{module.name}</b>
        <small>{[module.tag, module.typeName].filter(Boolean).join(" · ")}</small>
      </div>
      {side(module.inputs, true)}
      {side(module.outputs, false)}
    </div>
  );
}
