const PATHS = {
  start: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  step: "M6 5v14l9-7zM19 5v14",
  reset: "M4.5 12a7.5 7.5 0 1 0 2.5-5.6M4 3.5v4.5h4.5",
  snapshot: "M6 21V4h12l-3 4.5 3 4.5H6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  theme: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 4v16M12 8h5M12 12h7M12 16h5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  close: "M6 6l12 12M18 6L6 18",
  window: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  screen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  sound: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
  silence: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM16 9.5l5 5M21 9.5l-5 5",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  className?: string;
}

export function IconButton({ icon, label, ...rest }: ButtonProps) {
  return (
    <button type="button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
