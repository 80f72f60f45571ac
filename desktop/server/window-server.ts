import type { FastifyInstance } from "fastify";
import type { Chooser } from "../../resolver/selection/prompt.ts";
import type { Resolver } from "../../resolver/types.ts";
import type { RequestedView, WindowState } from "../api/types.ts";
import { createActions } from "./actions/create-actions.ts";
import type { DesktopFlags } from "./flags.ts";
import { addActionRoutes } from "./http/action-routes.ts";
import { addAssetRoutes } from "./http/asset-routes.ts";
import { createAuthenticatedServer } from "./http/authenticated-server.ts";
import { generateSecret } from "./http/secret.ts";
import { createSseClients } from "./http/sse-clients.ts";
import { createTicketStore } from "./http/ticket-store.ts";
import { createInbox, type Inbox } from "./inbox.ts";
import { createPromptQueue } from "./prompts/prompt-queue.ts";
import { createViewMapper } from "./view-mapper.ts";
import type { WindowPresenter } from "./window-presenter.ts";

export interface WindowServer {
  /** Contains the page's secret. It must never reach a log or a model. */
  url: string;
  /** Its `signal` must abort when the caller is done with the prompt, including any send. */
  chooser: Chooser;
  inbox: Inbox;
  show(view: RequestedView): Promise<void>;
  close(): Promise<void>;
}

/** Routes for other processes, under their own secret prefix. */
export interface LinkPlugin {
  secret: string;
  addRoutes(scope: FastifyInstance, window: Pick<WindowServer, "chooser" | "show">): void;
}

interface WindowServerOptions {
  resolver: Resolver;
  flags: DesktopFlags;
  presenter: WindowPresenter;
  linkPlugin?: LinkPlugin;
}

/** Serves the UI on a random loopback port. */
export async function startWindowServer(options: WindowServerOptions): Promise<WindowServer> {
  const { resolver, flags, presenter, linkPlugin } = options;
  const pageSecret = generateSecret();
  const ticketStore = createTicketStore();
  const server = createAuthenticatedServer({ pageSecret, linkSecret: linkPlugin?.secret, ticketStore });
  const sseClients = createSseClients();
  const viewMapper = createViewMapper(flags.sandboxUrl);
  const closeController = new AbortController();
  const closeSignal = closeController.signal;
  const getState = (): WindowState => ({ ...promptQueue.getState(), inbox: inbox.getCounts() });
  const promptQueue = createPromptQueue({
    viewMapper,
    readStoredState: async (id) => ({
      promptState: await resolver.getPromptState(id),
      records: await resolver.findIntents(id),
    }),
    onChange({ prompts }) {
      sseClients.broadcast(getState());
      presenter.setOpenPromptCount?.(prompts.filter(({ status }) => status.kind === "open").length);
    },
  });
  const inbox = createInbox({
    resolver,
    closeSignal,
    onCountsChange({ unreadMatchCount, readyWishCount }) {
      sseClients.broadcast(getState());
      presenter.setUnreadCount?.(unreadMatchCount + readyWishCount);
    },
    onNotification: (kind) =>
      presenter.showNotification?.(kind, () => show(kind === "matches" ? "matches" : "requests")),
  });
  const actions = createActions({ resolver, flags, viewMapper, promptQueue, inbox, closeSignal });

  const raiseWindow = async (): Promise<void> =>
    presenter.show({ sseClients, issueTicket: () => ticketStore.issue(server.listeningOrigin) });

  async function show(view: RequestedView): Promise<void> {
    promptQueue.requestView(view);
    await raiseWindow();
  }

  const chooser: Chooser = async (prompt, { signal }) => {
    signal.throwIfAborted();
    const displayFailure = new AbortController();
    const answer = promptQueue.enqueue(prompt, AbortSignal.any([signal, displayFailure.signal]));
    try {
      return await Promise.race([answer, raiseWindow().then(() => answer)]);
    } catch (error) {
      // The caller falls back to its next prompt target.
      displayFailure.abort();
      throw error;
    } finally {
      signal.throwIfAborted();
    }
  };

  server.register(
    async (scope) => {
      addAssetRoutes(scope);
      addActionRoutes(scope, actions);
      scope.get<{ Querystring: { focused?: string } }>("/events", ({ query }, reply) =>
        sseClients.add(reply.hijack().raw, query.focused === "true", getState()),
      );
    },
    { prefix: `/${pageSecret}` },
  );
  if (linkPlugin) {
    server.register(async (scope) => linkPlugin.addRoutes(scope, { chooser, show }), {
      prefix: `/${linkPlugin.secret}`,
    });
  }

  await server.listen({ host: "127.0.0.1", port: 0 });
  void inbox.refreshCounts();

  async function close(): Promise<void> {
    await promptQueue.close();
    await server.close();
    closeController.abort();
  }

  return { url: `${server.listeningOrigin}/${pageSecret}/`, chooser, inbox, show, close };
}
