import {
  ADCP_MAJOR_VERSION,
  ADCP_MINOR_VERSION,
  ADCP_RELEASE,
  DEFAULT_ADCP_VERSION,
  SUPPORTED_ADCP_VERSIONS,
} from "../protocol.ts";
import { AdcpTaskError } from "./task-error.ts";

export interface VersionEnvelope {
  adcp_version?: string;
  adcp_major_version?: number;
}

/** Returns the version to serve and echo, by the rules in AdCP's versioning.mdx, or throws `VERSION_UNSUPPORTED`. */
export function negotiateVersion({ adcp_version: pin, adcp_major_version: majorPin }: VersionEnvelope): string {
  if (majorPin !== undefined && majorPin !== ADCP_MAJOR_VERSION) throw createVersionError();
  if (pin === undefined) return majorPin === undefined ? DEFAULT_ADCP_VERSION : ADCP_RELEASE;
  if (SUPPORTED_ADCP_VERSIONS.includes(pin)) return pin;
  // A later release is downshifted. A pre-release pin never is.
  const [, major, minor] = /^(\d+)\.(\d+)$/.exec(pin) ?? [];
  if (Number(major) === ADCP_MAJOR_VERSION && Number(minor) > ADCP_MINOR_VERSION) return ADCP_RELEASE;
  throw createVersionError();
}

function createVersionError(): AdcpTaskError {
  return new AdcpTaskError(
    "VERSION_UNSUPPORTED",
    `This registry supports AdCP ${SUPPORTED_ADCP_VERSIONS.join(", ")}.`,
    {
      details: { supported_versions: SUPPORTED_ADCP_VERSIONS, supported_majors: [ADCP_MAJOR_VERSION] },
    },
  );
}
