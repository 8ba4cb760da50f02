// The 3D view, with its choice of cameras. It and three.js are loaded when a page first shows one.

import { useContext, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { IconButton } from "../Icon";
import { IsDark } from "../theme";
import { feed, type State } from "./feed";
import { camerasOf } from "./Operator";
import type { Pose, Scene } from "./types";
import { Viewer } from "./Viewer";
import "./scene.css";

const SAMPLES = 24; // of a result, from which the view knows the room that it needs
const NO_WEBGL =
  "This browser has no WebGL, which the 3D view needs. Switch it on, or use another.";

export function useFeed<T>(pick: (state: State) => T): T {
  return useSyncExternalStore(feed.subscribe, () => pick(feed.state));
}

async function samplesOf({ start, stop }: Scene): Promise<Pose[]> {
  if (start === undefined || stop === undefined) return [];
  return feed.alone(async () => {
    const poses = [];
    for (let i = 0; i <= SAMPLES; i++) {
      await feed.ask({ time: start + ((stop - start) * i) / SAMPLES });
      if (feed.state.pose) poses.push(feed.state.pose);
    }
    await feed.ask(feed.wanted);
    return poses;
  });
}

interface Props {
  camera?: string | null;
  isOnScreen?: boolean;
  onViewer?: (viewer: Viewer | null) => void;
}

export default function SceneView({ camera, isOnScreen = true, onViewer }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [viewer, setViewer] = useState<Viewer | null>(null);
  const [problems, setProblems] = useState<string[]>([]);
  const [chosen, choose] = useState({ name: camera ?? "" });
  const isDark = useContext(IsDark);
  const scene = useFeed((state) => state.scene);
  const error = useFeed((state) => state.error ?? state.pose?.problem);

  useEffect(() => {
    try {
      const made = new Viewer(element.current as HTMLElement);
      setViewer(made);
      return () => made.dispose();
    } catch {
      setProblems([NO_WEBGL]);
    }
  }, []);
  useEffect(() => onViewer?.(viewer), [viewer, onViewer]);
  useEffect(() => viewer?.setTheme(isDark), [viewer, isDark]);
  useEffect(() => viewer?.setCamera(chosen.name), [viewer, chosen]);
  useEffect(() => {
    if (scene) viewer?.setScene(scene, samplesOf(scene)).then(setProblems);
  }, [viewer, scene]);
  useEffect(() => {
    if (!isOnScreen) return;
    const show = () => viewer?.setPose(feed.state.pose);
    const ends = [feed.subscribe(show), feed.watch()];
    show();
    return () => {
      for (const end of ends) end();
    };
  }, [viewer, isOnScreen]);

  const cameras = scene ? camerasOf(scene) : [];
  const present = cameras.find(({ name }) => name === chosen.name) ?? cameras[0];
  useEffect(() => {
    const usual = cameras.slice(scene?.cameras.length).filter(({ kind }) => kind !== "orbit");
    const ride = (event: MouseEvent) => {
      const next = usual.find(({ name }) => name === present.name) ?? usual[0];
      if (next && viewer?.pick(event.offsetX, event.offsetY)) choose({ name: next.name });
    };
    viewer?.canvas.addEventListener("dblclick", ride);
    return () => viewer?.canvas.removeEventListener("dblclick", ride);
  });
  const openWindow = () =>
    open(
      `?${new URLSearchParams({ camera: present.name })}`,
      "_blank",
      "popup,width=960,height=600",
    );
  const fillScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : element.current?.requestFullscreen();
  const notices = [...(error ? [error] : []), ...problems];

  return (
    <div className="scene" ref={element}>
      {scene && viewer && (
        <div className="cameras">
          {cameras.map(({ name }) => (
            <button
              type="button"
              key={name}
              aria-pressed={name === present.name}
              onClick={() => choose({ name })}
            >
              {name}
            </button>
          ))}
          <IconButton icon="window" label="Open in a window" onClick={openWindow} />
          <IconButton icon="screen" label="Full screen" onClick={fillScreen} />
        </div>
      )}
      {notices.length > 0 && (
        <div className="banner bad" role="alert">
          <pre>{notices.join("\n")}</pre>
        </div>
      )}
    </div>
  );
}
