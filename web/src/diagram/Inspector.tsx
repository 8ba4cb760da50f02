// The settings of the selected module or wire.

import { useState } from "react";
import { Field } from "../Field";
import { shortText, unitText } from "../format";
import { useAnswer } from "../hooks";
import type { Attribute, Draft, DraftVariable, Module, Wire } from "../types";

export type Edit = (action: string, parameters?: object) => void;

function AttributeRow({
  module,
  attribute,
  edit,
}: {
  module: Module;
  attribute: Attribute;
  edit: Edit;
}) {
  const { name, value, choices } = attribute;
  const commit = (text: string) => edit("configure", { module: module.name, name, value: text });
  return (
    <div className="line" title={attribute.meaning}>
      <span className="caption">{name}</span>
      {choices.length ? (
        <select
          aria-label={name}
          value={value || (attribute.default ?? "")}
          onChange={(event) => commit(event.target.value)}
        >
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <Field label={name} text={value} onCommit={commit} />
      )}
    </div>
  );
}

function VariableRow({
  module,
  variable,
  edit,
}: {
  module: Module;
  variable: DraftVariable;
  edit: Edit;
}) {
  const { name, label, value, widgets } = variable;
  const control = { Boolean: "switch", Enumeration: "list", Real: "slider", Integer: "slider" }[
    variable.type
  ];
  const isControl = variable.settable !== "never" && ["input", "parameter"].includes(variable.kind);
  const toggle = (widget: string) => (
    <button
      type="button"
      aria-label={`A ${widget} for ${name}`}
      aria-pressed={widgets.includes(widget)}
      onClick={() => edit(widgets.includes(widget) ? "hide" : "show", { widget, signal: name })}
    >
      {widget}
    </button>
  );
  return (
    <li>
      <span className="caption" title={variable.description}>
        <b>{label}</b>
        <small>{[unitText(variable.unit), variable.description].filter(Boolean).join(" · ")}</small>
      </span>
      {variable.canBeWritten && module.isOwn && (
        <Field
          label={`Value of ${name} in the config`}
          text={variable.written}
          placeholder={typeof value === "number" ? shortText(value) : String(value ?? "")}
          onCommit={(text) => edit("set", { module: module.name, name: label, value: text })}
        />
      )}
      {isControl && toggle(control)}
      {variable.kind !== "parameter" && toggle("plot")}
    </li>
  );
}

function VariableList({
  module,
  revision,
  edit,
}: {
  module: Module;
  revision: unknown;
  edit: Edit;
}) {
  const [query, setQuery] = useState("");
  const found = useAnswer<DraftVariable[]>(
    "draft_variables",
    { module: module.name, query },
    revision,
  );
  return (
    <>
      <input
        type="search"
        aria-label="Find in the module"
        placeholder="Find a parameter or a signal"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <ul className="variables">
        {found?.map((variable) => (
          <VariableRow key={variable.name} {...{ module, variable, edit }} />
        ))}
      </ul>
    </>
  );
}

export function ModuleInspector(props: { module: Module; revision: unknown; edit: Edit }) {
  const { module, edit } = props;
  return (
    <aside className="drawer" aria-label="Inspector">
      <div className="line">
        <span className="caption">
          <b>{module.name}</b>
          <small>{module.isOwn ? module.description : "It is declared in an included file."}</small>
        </span>
        <button
          type="button"
          disabled={!module.isOwn}
          onClick={() => edit("remove", { module: module.name })}
        >
          Remove
        </button>
      </div>
      {module.isOwn &&
        module.attributes.map((attribute) => (
          <AttributeRow key={attribute.name} {...{ module, attribute, edit }} />
        ))}
      {!module.isBroken && <VariableList {...props} />}
    </aside>
  );
}

export function WireInspector({ wire, edit }: { wire: Wire; edit: Edit }) {
  const option = (label: string, isOn: boolean, name: string, value: string) => (
    <div className="line">
      <span className="caption">{label}</span>
      <button
        type="button"
        role="switch"
        aria-label={label}
        aria-checked={isOn}
        disabled={wire.index === null}
        onClick={() => edit("rewire", { wire: wire.index, name, value: isOn ? "" : value })}
      />
    </div>
  );
  return (
    <aside className="drawer" aria-label="Inspector">
      <div className="line">
        <span className="caption">
          <b>{wire.from.signal}</b>
          <small>to {wire.to.signal}</small>
        </span>
        <button
          type="button"
          disabled={wire.index === null}
          onClick={() => edit("disconnect", { wire: wire.index })}
        >
          Remove
        </button>
      </div>
      {option("Delay by one tick", wire.delays, "delay", "true")}
      {option("Extrapolate between samples", wire.extrapolates, "between", "extrapolate")}
    </aside>
  );
}

export function Palette({ draft, onAdd }: { draft: Draft; onAdd: (label: string) => void }) {
  const options = (isSource: boolean) =>
    draft.palette
      .filter(({ tag }) => (tag === "source") === isSource)
      .map(({ label }) => <option key={label}>{label}</option>);
  return (
    <select aria-label="Add a module" value="" onChange={(event) => onAdd(event.target.value)}>
      <option value="" hidden>
        Add a module
      </option>
      <optgroup label="Files beside the config">{options(false)}</optgroup>
      <optgroup label="Sources">{options(true)}</optgroup>
    </select>
  );
}
