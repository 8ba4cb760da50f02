import { useState } from "react";

interface Props {
  label: string;
  text: string;
  placeholder?: string;
  disabled?: boolean;
  onCommit: (text: string) => void;
}

/** A text field that shows `text` until the user types, and commits on Enter or on leaving it. */
export function Field({ label, text, onCommit, ...rest }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  const commit = () => {
    if (typed !== null) onCommit(typed);
    setTyped(null);
  };
  return (
    <input
      className="field"
      aria-label={label}
      value={typed ?? text}
      spellCheck={false}
      onChange={(event) => setTyped(event.target.value)}
      onFocus={(event) => event.target.select()}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key === "Enter") event.currentTarget.blur();
        if (event.key === "Escape") setTyped(null);
      }}
      {...rest}
    />
  );
}
