import type { Migration } from "kysely";
import { createCoreTables } from "./001-core.ts";
import { createIdentityTables } from "./002-identity.ts";
import { createPrincipalTables } from "./003-principals.ts";
import { createModerationTables } from "./004-moderation.ts";
import { addAdcpDeliveryState } from "./005-adcp-delivery.ts";
import { createLogTables } from "./006-log.ts";
import { createWitnessTables } from "./007-witness.ts";

/** The store's format version is its last applied migration. Append new ones, and never change a released one. */
export const migrations: Record<string, Migration> = {
  "001-core": { up: createCoreTables },
  "002-identity": { up: createIdentityTables },
  "003-principals": { up: createPrincipalTables },
  "004-moderation": { up: createModerationTables },
  "005-adcp-delivery": { up: addAdcpDeliveryState },
  "006-log": { up: createLogTables },
  "007-witness": { up: createWitnessTables },
};
