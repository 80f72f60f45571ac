import type { FastifyReply } from "fastify";
import type { ComponentChildren } from "preact";
import type { RegistryServerConfig } from "../../config.ts";
import { getScriptPageHeaders, type HeadOptions, PAGE_HEADERS, renderDocument } from "./document.tsx";
import { getChangesPath, paths } from "./paths.ts";

export interface Page extends HeadOptions {
  title: string;
  content: ComponentChildren;
  /** The HTTP status; 200 by default. */
  status?: number;
}

export type LayoutConfig = Pick<RegistryServerConfig, "operator" | "mirror">;

export interface RenderedPage {
  status: number;
  headers: typeof PAGE_HEADERS;
  html: Buffer;
}

export function renderPage(page: Page, currentPath: string | undefined, config: LayoutConfig): RenderedPage {
  const { title, status = 200, script } = page;
  const body = <Layout page={page} currentPath={currentPath} config={config} />;
  const html = Buffer.from(renderDocument(`${title} · ${config.operator.name}`, body, page));
  return { status, headers: script ? getScriptPageHeaders(script) : PAGE_HEADERS, html };
}

export function sendRenderedPage(reply: FastifyReply, { status, headers, html }: RenderedPage): FastifyReply {
  return reply.code(status).headers(headers).send(html);
}

export function sendPage(reply: FastifyReply, page: Page, config: LayoutConfig): FastifyReply {
  return sendRenderedPage(reply, renderPage(page, reply.request.routeOptions.url, config));
}

function Layout({ page, currentPath, config }: { page: Page; currentPath: string | undefined; config: LayoutConfig }) {
  const { operator, mirror } = config;
  const navigationLinks = [
    [paths.holders, "Holders"],
    ...(mirror ? [[paths.verdicts, "Verdicts"]] : []),
    [getChangesPath(), "Changes"],
    [paths.getListed, "Get listed"],
    [paths.checks, "Checks"],
    [paths.terms, "Terms"],
  ];
  return (
    <>
      <header>
        <a class="skip-link" href="#content">
          Skip to content
        </a>
        <span>
          <strong>{operator.name}</strong> <span class="muted">Isto Intents {mirror ? "mirror" : "registry"}</span>
        </span>
        <nav aria-label="Pages">
          {navigationLinks.map(([href, label]) => (
            <a key={href} href={href} aria-current={href === currentPath ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      </header>
      <main id="content" tabIndex={-1}>
        <h1>{page.title}</h1>
        {page.content}
      </main>
      <footer>
        <p>
          Run by <OperatorContact {...operator} />. Listing is not certification.
        </p>
        <p>
          For agents: <a href="/registry.json">registry.json</a>, under CC BY 4.0. Found IstoIntentsRegistry in your
          logs? That is <a href={paths.checks}>our check</a>.
        </p>
      </footer>
    </>
  );
}

export function OperatorContact({ name, contact }: RegistryServerConfig["operator"]) {
  if (!contact) return <>{name}</>;
  const href = contact.startsWith("https://") ? contact : /^[^\s:]+@\S+$/.test(contact) && `mailto:${contact}`;
  return (
    <>
      {name} ({href ? <a href={href}>{contact}</a> : contact})
    </>
  );
}
