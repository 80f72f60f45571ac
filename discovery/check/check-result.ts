import type { DeclaredServer, Descriptor } from "../../schemas/json/generated/holder-descriptor.ts";
import type { Status } from "../../schemas/json/generated/registry.ts";
import type { FailedStatus, Problem } from "../../schemas/rules/problems.ts";

/** The result of one server's §5 check. `tools` and `serverName` are sanitized and bounded, so they can be published. */
export interface ServerCheck {
  declared: DeclaredServer;
  status: Status;
  problems: Problem[];
  warnings: Problem[];
  tools?: string[];
  serverName?: string;
}

/** §4.3: a deprecated server can pass too. */
export function hasPassed({ status }: ServerCheck): boolean {
  return status === "active" || status === "deprecated";
}

/** The result of one host's check. `findListingProblems` lists all of its problems. */
export type HostCheck =
  | { kind: "withdrawn" }
  | {
      kind: "unusable";
      status: FailedStatus;
      /** The problems of the descriptor, which alone determine `status`. */
      problems: Problem[];
      /** What could be checked nevertheless, if the descriptor is a JSON object. */
      partial?: { terms: string; serverProblems: Problem[] };
    }
  | { kind: "checked"; descriptor: Descriptor; warnings: Problem[]; servers: ServerCheck[] };
