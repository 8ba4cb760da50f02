import { createRoot } from "react-dom/client";
import { App } from "./App";
import { link } from "./link";
import "./style.css";
import "./widgets/widgets.css";

link.open();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
