import { REMOVAL_CLASSES, type RemovalClass } from "../../schemas/rules/removal-class.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { createSaltedLogObject, type LogObject } from "./leaf.ts";

/** The object of a `removed` leaf. */
export function createRemovalObject(host: string, removalClass: RemovalClass): LogObject {
  return createSaltedLogObject({ host, class: removalClass });
}

export function parseRemovalClass(body: string): RemovalClass | undefined {
  const fields = tryParseJson(body);
  return REMOVAL_CLASSES.find((candidate) => isObject(fields) && fields.class === candidate);
}
