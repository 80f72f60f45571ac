import type { Prompt } from "../../../resolver/selection/prompt.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { generateSecret } from "../http/secret.ts";
import { validateInput } from "../validate-input.ts";
import type { LinkPlugin } from "../window-server.ts";

/** The server side of the link between a proxy and the app. `running-app.ts` is the client. */
export function createLinkPlugin(proof: string): LinkPlugin {
  return {
    secret: generateSecret(),
    addRoutes(scope, { chooser, show }) {
      scope.post("/hello", (_request, reply) => reply.header("isto-proof", proof).send());
      scope.post("/show", () => show("requests").then(() => ({})));
      // A prompt can be as large as the registry that it was built from.
      scope.post<{ Body: Prompt }>("/prompt", { bodyLimit: limits.registryBytes }, async ({ body }, reply) => {
        validateInput("prompt", body);
        const connection = new AbortController();
        reply.raw.on("close", () => connection.abort());
        const answer = await chooser(body, { signal: connection.signal });
        // The response stays open after this line. The proxy closes it when its send has ended, or by exiting.
        reply.hijack().raw.write(`${JSON.stringify({ answer })}\n`);
      });
    },
  };
}
