import { KB, limits, SECOND } from "../../../schemas/rules/limits.ts";
import {
  CONSENT_LINK_TOOLS,
  DESCRIPTOR_PATH,
  formatRegistryUserAgent,
  STATUSES,
} from "../../../schemas/rules/protocol.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { Legend } from "./components.tsx";
import { formatDuration } from "./labels.ts";
import { OperatorContact, type Page } from "./layout.tsx";

/** Describes §5 to holders, and to anyone who finds the user agent in an access log. */
export function buildChecksPage({ publicUrl, checkIntervalMs, operator, mirror }: RegistryServerConfig): Page {
  const content = (
    <>
      <p>
        We check each host about every {formatDuration(checkIntervalMs)}. The check never calls a tool, so it creates
        nothing at the holder. It covers the interface only: it does not show that a holder keeps its promises or obeys
        the law.
      </p>
      <h2>What a check does</h2>
      <ol>
        <li>
          It reads <code>{DESCRIPTOR_PATH}</code> on the host.
        </li>
        <li>
          It calls <code>initialize</code> on each MCP server named there, or <code>server/discover</code> on one that
          takes only that.
        </li>
        <li>
          It calls <code>tools/list</code>. A consent-link server must have <code>{CONSENT_LINK_TOOLS.join(", ")}</code>
          , and must not ask for contact data when a wish is published.
        </li>
      </ol>
      <p>
        It uses HTTPS on port 443, follows no redirect, waits {limits.requestTimeoutMs / SECOND} seconds for an answer,
        and reads at most {limits.descriptorBytes / KB} KB of a descriptor and {limits.serverReplyBytes / KB} KB of a
        reply.
      </p>
      <h2>Our user agent</h2>
      <pre>{formatRegistryUserAgent(publicUrl)}</pre>
      <p>
        If this is in your logs, {mirror ? "our upstream or a peer lists" : "someone has submitted"} your host. We are
        no crawler, and we list only hosts whose descriptor asks for it. To be listed, let this user agent past any bot
        wall. Questions go to <OperatorContact {...operator} />.
      </p>
      <h2>What a server's status means</h2>
      <p>A failure never deletes an entry: it is active again at the first check that it passes.</p>
      <Legend values={STATUSES} />
    </>
  );
  return { title: "How we check holders", content };
}
