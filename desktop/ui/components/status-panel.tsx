import type { ComponentChildren } from "preact";
import { ViewTitle } from "./view-title.tsx";

const ICONS = {
  inbox: ["tone-success", "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5"],
  search: ["tone-success", "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0zM15.5 15.5L21 21"],
  spinner: ["tone-success spinner", "M21 12a9 9 0 1 1-9-9"],
  success: ["tone-success", "M4 13l5 5L20 7"],
  stopped: ["tone-success", "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0zM8 12h8"],
  unknown: ["tone-warning", "M8 8a4 4 0 1 1 6 3.5c-1.4.8-2 1.5-2 3.5M12 20v.01"],
  error: ["tone-error", "M6 6l12 12M18 6L6 18"],
  offline: ["tone-warning", "M7 19a5 5 0 0 1-1-9.9A6 6 0 0 1 17.8 9 5 5 0 0 1 17 19zM3 3l18 19"],
} as const;

export interface StatusPanelProps {
  icon: keyof typeof ICONS;
  title: string;
  text?: string;
  /** Set if the view already has a title. */
  isNested?: boolean;
  children?: ComponentChildren;
}

/** A centered icon, title and text, for empty, loading and final states. */
export function StatusPanel({ icon, title, text, isNested, children }: StatusPanelProps) {
  const [className, path] = ICONS[icon];
  return (
    <div class="status-panel" role={isNested ? "status" : undefined}>
      <svg class={`icon ${className}`} viewBox="0 0 24 24" aria-hidden="true">
        <path d={path} />
      </svg>
      {isNested ? <h2>{title}</h2> : <ViewTitle>{title}</ViewTitle>}
      {text && <p aria-live="polite">{text}</p>}
      {children}
    </div>
  );
}
