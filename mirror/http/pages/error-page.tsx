import type { FastifyRequest } from "fastify";
import Negotiator from "negotiator";
import type { Page } from "./layout.tsx";
import { paths } from "./paths.ts";

export function buildErrorPage(status: number, message: string): Page {
  const content = (
    <>
      <p>{message}</p>
      <p>
        <a href={paths.holders}>Show all holders</a> or <a href={paths.getListed}>get listed</a>.
      </p>
    </>
  );
  return { title: status === 404 ? "Not found" : "That did not work", content, status };
}

/** Whether an error is sent as a page: under the pages' path, or if the client prefers HTML to JSON. */
export function expectsHtml(request: FastifyRequest): boolean {
  if (request.url.startsWith(paths.holders) && !request.url.startsWith(paths.api)) return true;
  return new Negotiator(request).mediaType(["application/json", "text/html"]) === "text/html";
}
