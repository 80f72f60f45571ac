import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface ControlProps {
  id: string;
  value: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
  onInput(event: { currentTarget: { value: string } }): void;
}

interface FieldProps {
  label: string;
  hint?: string;
  /** Replaces `hint`, and marks the control as invalid. */
  error?: string;
  value: string;
  onChange(value: string): void;
  children(controlProps: ControlProps): ComponentChildren;
}

/** Associates a form control with its label and its hint or error. */
export function Field({ label, hint, error, value, onChange, children }: FieldProps) {
  const id = useId();
  const description = error ?? hint;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({
        id,
        value,
        "aria-describedby": description && `${id}-description`,
        "aria-invalid": error !== undefined,
        onInput: ({ currentTarget }) => onChange(currentTarget.value),
      })}
      {description && (
        <p id={`${id}-description`} class={error ? "field-error" : "muted"}>
          {description}
        </p>
      )}
    </div>
  );
}
