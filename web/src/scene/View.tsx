// The 3D view in a rig's page. This file is all that a page without one loads of it.

import { lazy, Suspense } from "react";
import type { WidgetProps } from "../widgets/inputs";

const SceneView = lazy(() => import("./SceneView"));

export function WholeView(props: { camera?: string | null; isOnScreen?: boolean }) {
  return (
    <Suspense>
      <SceneView {...props} />
    </Suspense>
  );
}

export function View({ widget, isOnScreen }: WidgetProps) {
  return (
    <figure className="view">
      {widget.label && <b>{widget.label}</b>}
      <div style={{ minHeight: widget.height ?? "clamp(240px, 52vh, 720px)" }}>
        <WholeView key={widget.camera} camera={widget.camera} isOnScreen={isOnScreen} />
      </div>
    </figure>
  );
}
