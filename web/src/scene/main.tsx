// The page of `om2rt view`: a mechanism with its coordinates, or a result that can be played.

import { useState } from "react";
import { createRoot } from "react-dom/client";
import "../style.css";
import "../widgets/widgets.css";
import { IconButton } from "../Icon";
import { IsDark, useTheme } from "../theme";
import { Coordinates } from "./Coordinates";
import { Player } from "./Player";
import SceneView, { useFeed } from "./SceneView";
import type { Viewer } from "./Viewer";

const camera = new URLSearchParams(location.search).get("camera");

function Page() {
  const [isDark, flipTheme] = useTheme();
  const [viewer, setViewer] = useState<Viewer | null>(null);
  const scene = useFeed((state) => state.scene);
  const isLost = useFeed((state) => !state.isConnected) && scene;
  return (
    <IsDark value={isDark}>
      <div className="app">
        <title>{`${scene?.title ?? "3D"} · om2rt`}</title>
        {camera === null && (
          <header className="line">
            <h1 title={scene?.title}>{scene?.title.split(".").at(-1)}</h1>
            <IconButton icon="theme" label="Light or dark" onClick={flipTheme} />
          </header>
        )}
        {isLost && (
          <div className="banner bad" role="alert">
            The connection is lost. The page goes on when `om2rt view` runs again.
          </div>
        )}
        <div className="body">
          <main>
            <SceneView camera={camera} onViewer={setViewer} />
          </main>
          {scene?.coordinates && camera === null && <Coordinates coordinates={scene.coordinates} />}
        </div>
        {scene?.mode === "playback" && (
          <Player key={scene.revision} scene={scene} viewer={viewer} />
        )}
      </div>
    </IsDark>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(<Page />);
