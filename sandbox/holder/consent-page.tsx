import type { ServerResponse } from "node:http";
import { PAGE_HEADERS, renderDocument } from "../../mirror/http/pages/document.tsx";
import { type Intent, recordConsent } from "./intents.ts";
import type { HolderProfile } from "./profile.ts";

const CONFIRMATION_TEXT =
  "Thank you. Your agent can now list the matches, and the Isto window shows them under My requests.";

/** Serves the consent page. A real holder collects contact data here, so the agent never needs it. */
export function handleConsentRequest(
  profile: HolderProfile,
  intent: Intent,
  method: string | undefined,
  response: ServerResponse,
): void {
  if (method === "POST") recordConsent(intent);
  const page = (
    <main>
      <h1>{profile.operator}</h1>
      <p class="muted">A sample holder at {profile.host}. Your agent has passed on this wish:</p>
      <blockquote>{intent.statement}</blockquote>
      {intent.status === "awaiting_consent" ? (
        <>
          <p>Nothing happens until you agree. A real holder would ask here how to reach you.</p>
          <form method="post">
            <button type="submit">I agree</button>
          </form>
          <p class="muted small">
            The name {profile.host} exists only in the sandbox, so its pages are served from this computer.
          </p>
        </>
      ) : (
        <p class="card notice neutral">{intent.status === "active" ? CONFIRMATION_TEXT : `It is ${intent.status}.`}</p>
      )}
    </main>
  );
  response.writeHead(200, PAGE_HEADERS).end(renderDocument(profile.operator, page));
}
