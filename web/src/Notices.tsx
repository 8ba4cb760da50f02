// What needs the user's eye: a lost connection, the end of the run, a rebuilt model, a refusal.

import { useEffect } from "react";
import { useLink } from "./hooks";
import { IconButton } from "./Icon";
import { link } from "./link";

const NOTICE_MS = 12000;

function Offer() {
  const offer = useLink((state) => state.status?.offer);
  if (!offer) return null;
  if (offer.state === "building") return <div className="banner">Building {offer.files}…</div>;
  if (offer.state === "failed") {
    return (
      <div className="banner bad" role="alert">
        <b>{offer.files} cannot be used, so the rig runs as before.</b>
        <pre>{offer.message}</pre>
      </div>
    );
  }
  return (
    <div className="banner" role="alert">
      {offer.files} has changed. The new version starts from the beginning, with your settings.
      <button type="button" className="primary" onClick={() => link.ask("reload")}>
        Run the new version
      </button>
    </div>
  );
}

export function Notices() {
  const isConnected = useLink((state) => state.isConnected);
  const phase = useLink((state) => state.status?.phase);
  const message = useLink((state) => state.status?.message);
  const notice = useLink((state) => state.notice);
  useEffect(() => {
    const timer = notice ? setTimeout(() => link.notify(null), NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  if (!isConnected) return <div className="banner bad">The rig does not answer. Reconnecting…</div>;
  return (
    <>
      {(phase === "ended" || phase === "failed") && (
        <div className={phase === "failed" ? "banner bad" : "banner"} role="alert">
          {message || "The run has reached its stop time."} Reset it, or rewind to a snapshot.
        </div>
      )}
      <Offer />
      {notice && (
        <div className="banner bad toast" role="alert">
          <span>{notice}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => link.notify(null)} />
        </div>
      )}
    </>
  );
}

export function Log() {
  const log = useLink((state) => state.log);
  if (!log.length) return null;
  return (
    <>
      <button type="button" className="log" popoverTarget="log">
        <span className="count">{log.length}</span>
        <span>{log[log.length - 1]}</span>
      </button>
      <pre id="log" className="menu" popover="auto">
        {log.toReversed().join("\n")}
      </pre>
    </>
  );
}
