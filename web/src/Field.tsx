import { useState } from "react";

interface Props {
  label: string;
  text: string;
  placeholder?: string;
  disabled?: boolean;
  onCommit: (text: string) => void;
}

/** A text field that follows `text` until it has the focus, and commits on Enter or on leaving it. */
export function Field({ label, text, onCommit, ...rest }: Props) {
  const [own, setOwn] = useState<{ text: string; isTyped: boolean } | null>(null);
  const commit = () => {
    if (own?.isTyped) onCommit(own.text);
    setOwn(null);
  };
  return (
    <input
      className="field"
      aria-label={label}
      value={own?.text ?? text}
      spellCheck={false}
      onChange={(event) => setOwn({ text: event.target.value, isTyped: true })}
      onFocus={(event) => {
        setOwn({ text: event.target.value, isTyped: false });
        event.target.select();
      }}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key === "Enter") event.currentTarget.blur();
        if (event.key === "Escape") setOwn({ text, isTyped: false });
      }}
      {...rest}
    />
  );
}
