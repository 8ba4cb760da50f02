import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  getSmoothStepPath,
  useInternalNode,
} from "@xyflow/react";

/** Wires take different lanes, so that fewer of them lie on top of each other. */
export function WireEdge(props: EdgeProps<Edge<{ lane: number }>>) {
  const ends = [useInternalNode(props.source), useInternalNode(props.target)];
  const bottoms = ends.map((node) => (node?.position.y ?? 0) + (node?.measured.height ?? 0));
  const shift = 5 * (props.data?.lane ?? 0);
  // One that leads back goes around below its modules.
  const centerY = props.targetX < props.sourceX ? Math.max(...bottoms) + 20 + 2 * shift : undefined;
  const [path, labelX, labelY] = getSmoothStepPath({ ...props, centerY, offset: 12 + shift });
  return <BaseEdge id={props.id} label={props.label} {...{ path, labelX, labelY }} />;
}
