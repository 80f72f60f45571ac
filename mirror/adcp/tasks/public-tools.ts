import type { Logger } from "pino";
import type { McpTool } from "../../http/mcp-endpoint.ts";
import { type BrandConfig, buildBrandIdentity } from "../brand-document.ts";
import type { Capabilities } from "../capabilities.ts";
import * as getBrandRequest from "../schemas/generated/get-brand-request.ts";
import * as getCapabilitiesRequest from "../schemas/generated/get-capabilities-request.ts";
import { createTaskTool, type TaskContext } from "./task-tool.ts";

export interface PublicToolDependencies {
  config: BrandConfig;
  capabilities: Capabilities;
  logger: Logger;
  getChangeSequence(): number;
}

/** The tasks that require no authentication. */
export function createPublicTools(dependencies: PublicToolDependencies): McpTool<TaskContext>[] {
  const { config, capabilities, logger, getChangeSequence } = dependencies;
  const getCapabilityDocument = (): object => capabilities.getDocument(getChangeSequence());
  return [
    createTaskTool(logger, {
      name: "get_adcp_capabilities",
      description: "Read this registry's AdCP capabilities. ext.isto.sequence increases when its list changes.",
      request: getCapabilitiesRequest,
      run: getCapabilityDocument,
      formatErrors: (errors) => ({ ...getCapabilityDocument(), errors }),
    }),
    createTaskTool(logger, {
      name: "get_brand_identity",
      description: "Read the name and domain of this registry's operator.",
      request: getBrandRequest,
      run: ({ brand_id }) => buildBrandIdentity(config, brand_id),
      formatErrors: (errors) => ({ errors }),
    }),
  ];
}
