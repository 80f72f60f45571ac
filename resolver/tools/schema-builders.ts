import type { ObjectSchema } from "./types.ts";

export const defineString = (description: string) => ({ type: "string", description });
export const defineBoolean = (description: string) => ({ type: "boolean", description });
export const defineInteger = (description: string) => ({ type: "integer", description });
export const defineObjects = (description: string) => ({ type: "array", items: { type: "object" }, description });

export function defineInput(properties: Record<string, object>, required?: string[]): ObjectSchema {
  return { type: "object", properties, ...(required && { required }), additionalProperties: false };
}

/** Clients validate error results against the same schema, so only `outcome` is required. */
export function defineOutput(outcomes: string, properties: Record<string, object>): ObjectSchema {
  return {
    type: "object",
    required: ["outcome"],
    properties: {
      outcome: defineString(outcomes),
      message: defineString("What happened."),
      next: defineString("What to do next."),
      truncated: defineBoolean("True if long values were shortened to fit the size limit."),
      ...properties,
    },
  };
}
