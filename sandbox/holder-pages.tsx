import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { PAGE_HEADERS, renderDocument } from "../mirror/http/pages/document.tsx";
import { getErrorMessage } from "../schemas/rules/errors.ts";
import type { ExternalHolder } from "./external-holder.ts";
import { handleConsentRequest } from "./holder/consent-page.tsx";
import type { SampleHolder } from "./holder/holder.ts";
import { listOffers, type Offer } from "./holder/offers.ts";
import { UNREACHABLE_HOLDER } from "./sample-profiles.ts";

interface HolderPagesDependencies {
  holders: SampleHolder[];
  externalHolders: ExternalHolder[];
  /** The mirror's page of holders. */
  listUrl: string;
  withdrawListing(holder: SampleHolder): Promise<void>;
}

/** Serves `https://HOST/PATH` as `/HOST/PATH` over HTTP, because a browser has neither the sandbox's proxy nor its CA. */
export function createHolderPages(dependencies: HolderPagesDependencies): RequestListener {
  const { holders, externalHolders, listUrl, withdrawListing } = dependencies;

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (isCrossSiteRequest(request)) return response.writeHead(403).end("Open the URL that the sandbox printed.\n");
    const [, host, path = "", search] = /^\/([^/?]*)([^?]*)(.*)/.exec(request.url ?? "") ?? [];
    const externalHolder = externalHolders.find((candidate) => candidate.host === host);
    if (externalHolder) {
      return response.writeHead(303, { location: `${externalHolder.targetUrl.origin}${path}${search}` }).end();
    }
    const holder = holders.find(({ profile }) => profile.host === host);
    if (!holder) return sendIndexPage(response, host ? 404 : 200);
    if (path === "/withdraw" && request.method === "POST") {
      await withdrawListing(holder);
      return response.writeHead(303, { location: "/" }).end();
    }
    const intent = [...holder.intents.values()].find(({ consentPath }) => consentPath === path);
    if (intent) return handleConsentRequest(holder.profile, intent, request.method, response);
    const offer = listOffers(holder.profile).find(({ url }) => url === `https://${host}${path}`);
    if (!offer) return sendIndexPage(response, 404);
    return response.writeHead(200, PAGE_HEADERS).end(renderDocument(offer.title, <OfferPage {...offer} />));
  }

  function sendIndexPage(response: ServerResponse, status: number): void {
    const page = <IndexPage holders={holders} listUrl={listUrl} />;
    response.writeHead(status, PAGE_HEADERS).end(renderDocument("Sample holders", page));
  }

  return (request, response) => {
    handleRequest(request, response).catch((error) => response.writeHead(503).end(`${getErrorMessage(error)}\n`));
  };
}

/** The pages show wishes, so they reject DNS rebinding and cross-site form submissions. */
function isCrossSiteRequest({ headers, method, socket }: IncomingMessage): boolean {
  const isLocalHost = [`127.0.0.1:${socket.localPort}`, `localhost:${socket.localPort}`].includes(headers.host ?? "");
  return !isLocalHost || (method === "POST" && (headers["sec-fetch-site"] ?? "same-origin") !== "same-origin");
}

function OfferPage({ title, price, currency, location }: Offer) {
  return (
    <main>
      <h1>{title}</h1>
      <p>
        {price.toLocaleString("en")} {currency} · {location}
      </p>
      <p>This is a sample offer. A real holder would show its listing here.</p>
    </main>
  );
}

function IndexPage({ holders, listUrl }: Pick<HolderPagesDependencies, "holders" | "listUrl">) {
  return (
    <main>
      <h1>Sample holders</h1>
      <p>
        Each wish that a holder has received is shown under it, with its consent page. Let a holder withdraw its
        listing, and within seconds it is gone from <a href={listUrl}>the mirror's list</a>.
      </p>
      <ul class="rows">{holders.map(renderHolderRow)}</ul>
    </main>
  );
}

function renderHolderRow({ profile: { host, operator }, descriptor, intents }: SampleHolder) {
  const isWithdrawn = descriptor.registry?.listing === "withdrawn";
  const inactiveLabel = host === UNREACHABLE_HOLDER.host ? "down" : isWithdrawn && "withdrawn";
  return (
    <li key={host}>
      <div class="space-between">
        <div>
          <h2>{host}</h2>
          {operator}
        </div>
        {inactiveLabel ? (
          <span class="badge neutral">{inactiveLabel}</span>
        ) : (
          <form method="post" action={`/${host}/withdraw`} class="aside">
            <button type="submit" aria-label={`Withdraw listing of ${host}`}>
              Withdraw listing
            </button>
          </form>
        )}
      </div>
      {[...intents.values()].map(({ consentPath, statement, status }) => (
        <p key={consentPath} class="card">
          <a href={`/${host}${consentPath}`}>{statement}</a> <span class="muted">{status.replaceAll("_", " ")}</span>
        </p>
      ))}
    </li>
  );
}
