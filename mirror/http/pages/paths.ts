import { TERMS_PATH } from "../../../schemas/rules/protocol.ts";

/** The URL paths of the pages. */
export const paths = {
  holders: "/registry/",
  api: "/registry/v0/",
  verdicts: "/registry/verdicts",
  getListed: "/registry/get-listed",
  checks: "/registry/checks",
  terms: TERMS_PATH,
};

export function getHostPath(host: string): string {
  return `/registry/hosts/${host}`;
}

/** Without `host`, the changes of all hosts. */
export function getChangesPath(host?: string): string {
  return host ? `${getHostPath(host)}/changes` : "/registry/changes";
}

export function getFeedPath(host?: string): string {
  return `${getChangesPath(host)}.atom`;
}
