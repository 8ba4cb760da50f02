import { lazy, Suspense, useEffect, useState, useSyncExternalStore } from "react";
import { drive } from "./controls";
import { Transport, Vitals } from "./Header";
import { useKept, useLink } from "./hooks";
import { Icon, IconButton } from "./Icon";
import { link } from "./link";
import { Log, Notices } from "./Notices";
import { Panel } from "./Panel";
import { IsDark } from "./theme";
import type { Layout } from "./types";
import { Variables } from "./Variables";

const Diagram = lazy(() => import("./diagram/Diagram"));
const VIEWS = ["Panel", "Diagram"] as const;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function subscribeToSystemTheme(listener: () => void) {
  systemIsDark.addEventListener("change", listener);
  return () => systemIsDark.removeEventListener("change", listener);
}

function Rig({ layout, onTheme }: { layout: Layout; onTheme: () => void }) {
  const [view, setView] = useState<(typeof VIEWS)[number]>("Panel");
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
          {VIEWS.map((name) => (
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
        <button
          type="button"
          aria-pressed={showsVariables}
          onClick={() => setShowsVariables(!showsVariables)}
        >
          <Icon name="search" /> Variables
        </button>
        <IconButton icon="theme" label="Light or dark" onClick={onTheme} />
      </header>
      <Notices />
      <div className="body" inert={!isConnected}>
        <main>
          {view === "Panel" ? (
            <Panel layout={layout} added={plotted} onRemove={togglePlot} />
          ) : (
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
  const byDefault = useSyncExternalStore(subscribeToSystemTheme, () => systemIsDark.matches);
  const [chosen, choose] = useKept<boolean | null>("dark", null);
  const isDark = chosen ?? byDefault;
  useEffect(() => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
  }, [isDark]);
  return (
    <IsDark value={isDark}>
      {layout ? (
        <Rig key={layout.file} layout={layout} onTheme={() => choose(!isDark)} />
      ) : (
        <p className="empty">Connecting to the rig…</p>
      )}
    </IsDark>
  );
}
