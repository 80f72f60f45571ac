import { readSettings, saveSettings } from "../../../resolver/cache/settings.ts";
import { APP_IDS, type AppId } from "../../../resolver/connect/apps.ts";
import { connectInOneClick, disconnectApp, listApps } from "../../../resolver/connect/connect.ts";
import { type AgentFlags, getHomeDirectory, openResolver } from "../../../resolver/open.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import type { Resolver } from "../../../resolver/types.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { REFERENCE_REGISTRY } from "../../../schemas/rules/protocol.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { RegistryTestResult, SettingsActions } from "../../api/actions.ts";
import { toApiError, withErrorCode } from "../api-error.ts";

export function createSettingsActions(resolver: Resolver, flags: AgentFlags): SettingsActions {
  const store = createFileStore(getHomeDirectory(flags));
  return {
    getSettings: async () => ({
      preferences: await resolver.preferences(),
      apps: await listApps(),
      registries: {
        statuses: await resolver.registries(),
        saved: await readSettings(store),
        isOverridden: Boolean(flags.registry?.length || flags.quorum),
      },
    }),

    async deletePreference(query) {
      await resolver.forget(query);
    },

    async refreshRegistries() {
      await resolver.refresh().catch((error) => Promise.reject(withErrorCode("registry-unavailable", error)));
    },

    async saveRegistries({ registries, quorum, ignoreUnreadable }) {
      const addresses = ignoreUnreadable ? [] : [...new Set(registries)];
      const results = await Promise.all(addresses.map((address) => testRegistry(address, flags)));
      if (results.some(({ error }) => error)) return { isSaved: false, results };
      await saveSettings(store, { registries, quorum }).catch((error) =>
        Promise.reject(withErrorCode("invalid-settings", error)),
      );
      return { isSaved: true, results };
    },

    resetRegistries: () => saveSettings(store, { registries: [REFERENCE_REGISTRY], quorum: 1 }),
    connectApp: async ({ id }) => connectInOneClick(parseAppId(id), flags),
    disconnectApp: async ({ id }) => disconnectApp(parseAppId(id)),
  };
}

/** Downloads the registry at `address` and verifies its pin. */
async function testRegistry(address: string, flags: AgentFlags): Promise<RegistryTestResult> {
  try {
    const resolver = openResolver({ ...flags, registry: [address], quorum: 1 });
    await resolver.refresh().finally(() => resolver.close());
    return { address };
  } catch (error) {
    return { address, error: toApiError(error) };
  }
}

function parseAppId(id: string): AppId {
  const appId = APP_IDS.find((candidate) => candidate === id);
  if (!appId) throw new IstoError("input", `Unknown agent app ${quoteText(id)}; expected ${APP_IDS.join(", ")}.`);
  return appId;
}
