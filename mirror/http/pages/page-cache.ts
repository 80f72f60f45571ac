import type { FastifyReply } from "fastify";
import { LRUCache } from "lru-cache";
import { MB } from "../../../schemas/rules/limits.ts";
import { type LayoutConfig, type Page, type RenderedPage, renderPage, sendRenderedPage } from "./layout.tsx";

/** Sends the page that was rendered for `key`, which must identify every input of `buildPage`. */
export type CachedPageSender = (reply: FastifyReply, key: string, buildPage: () => Page) => void;

export function createCachedPageSender(config: LayoutConfig): CachedPageSender {
  const pages = new LRUCache<string, RenderedPage>({
    max: 200,
    maxSize: 4 * MB,
    sizeCalculation: ({ html }, key) => html.length + key.length,
  });
  return (reply, key, buildPage) => {
    let page = pages.get(key);
    if (!page) {
      page = renderPage(buildPage(), reply.request.routeOptions.url, config);
      pages.set(key, page);
    }
    sendRenderedPage(reply, page);
  };
}
