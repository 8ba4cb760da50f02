import { lazy, Suspense, useEffect, useState } from "react";
import { drive } from "./controls";
import { Transport, Vitals } from "./Header";
import { useKept, useLink } from "./hooks";
import { Icon, IconButton } from "./Icon";
import { link } from "./link";
import { Motion } from "./Motion";
import { Log, Notices } from "./Notices";
import { Panel } from "./Panel";
import { WholeView } from "./scene/View";
import { Speaker } from "./sound/Speaker";
import { IsDark, useTheme } from "./theme";
import type { Layout } from "./types";
import { Variables } from "./Variables";

const Diagram = lazy(() => import("./diagram/Diagram"));
/** A window that shows one camera of the scene, and nothing else. */
const ownCamera = new URLSearchParams(location.search).get("camera");

function CameraWindow({ layout }: { layout: Layout }) {
  useEffect(() => drive(link, layout.controls), [layout]);
  return (
    <div className="app">
      <title>{`${layout.title} · om2rt`}</title>
      <Motion />
      <Notices />
      <main>
        {layout.hasScene ? (
          <WholeView camera={ownCamera} />
        ) : (
          <p className="empty">This rig has no shapes.</p>
        )}
      </main>
    </div>
  );
}

function Rig({ layout, onTheme }: { layout: Layout; onTheme: () => void }) {
  const views = layout.hasScene ? ["Panel", "3D", "Diagram"] : ["Panel", "Diagram"];
  const [chosen, setView] = useState("Panel");
  const view = views.includes(chosen) ? chosen : "Panel";
  const [showsVariables, setShowsVariables] = useState(false);
  const [plotted, setPlotted] = useKept<string[]>(`plots of ${layout.file}`, []);
  const isConnected = useLink((state) => state.isConnected);
  useEffect(() => drive(link, layout.controls), [layout]);
  const togglePlot = (name: string) =>
    setPlotted(plotted.includes(name) ? plotted.filter((n) => n !== name) : [...plotted, name]);

  return (
    <div className="app">
      <title>{`${layout.title} · om2rt`}</title>
      <header>
        <h1>{layout.title}</h1>
        <nav>
          {views.map((name) => (
            <button
              type="button"
              key={name}
              aria-pressed={view === name}
              onClick={() => setView(name)}
            >
              {name}
            </button>
          ))}
        </nav>
        <Transport layout={layout} />
        {layout.sounds.length > 0 && <Speaker sounds={layout.sounds} />}
        <button
          type="button"
          aria-pressed={showsVariables}
          onClick={() => setShowsVariables(!showsVariables)}
        >
          <Icon name="search" /> Variables
        </button>
        <IconButton icon="theme" label="Light or dark" onClick={onTheme} />
      </header>
      <Motion />
      <Notices />
      <div className="body" inert={!isConnected}>
        <main>
          {view === "Panel" && <Panel layout={layout} added={plotted} onRemove={togglePlot} />}
          {view === "3D" && <WholeView />}
          {view === "Diagram" && (
            <Suspense>
              <Diagram layout={layout} />
            </Suspense>
          )}
        </main>
        {showsVariables && <Variables layout={layout} plotted={plotted} onPlot={togglePlot} />}
      </div>
      <footer>
        <Vitals layout={layout} />
        <Log />
      </footer>
    </div>
  );
}

export function App() {
  const layout = useLink((state) => state.layout);
  const [isDark, flipTheme] = useTheme();
  const Page = ownCamera === null ? Rig : CameraWindow;
  return (
    <IsDark value={isDark}>
      {layout ? (
        <Page key={layout.file} layout={layout} onTheme={flipTheme} />
      ) : (
        <p className="empty">Connecting to the rig…</p>
      )}
    </IsDark>
  );
}
