import { IstoError } from "../../schemas/rules/errors.ts";
import { validate } from "../api/generated/inputs.ts";

/** Validates a request body against the property `name` of inputs.schema.json. */
export function validateInput(name: string, body: unknown): void {
  if (validate({ [name]: body ?? null })) return;
  const errors = validate.errors?.map(({ instancePath, message }) => `${instancePath} ${message}`);
  throw new IstoError("input", `Invalid request body: ${errors?.join("; ")}.`);
}
