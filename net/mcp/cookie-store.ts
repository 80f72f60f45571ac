import type { CookieJar } from "tough-cookie";
import { KB } from "../../schemas/rules/limits.ts";
import type { HttpResponseHead } from "../http/http-response.ts";

/** Bounds the memory of a long session. Servers reject a longer header anyway. */
const MAX_COOKIE_HEADER_BYTES = 8 * KB;

export interface CookieStore {
  saveCookies(head: HttpResponseHead): void;
  /** Resolves to an empty string if no cookie applies. */
  getCookieHeader(): Promise<string>;
}

/** Stores the cookies of one MCP session at `url`, in memory. Load balancers use them for session affinity. */
export function createCookieStore(url: string): CookieStore {
  const unparsedCookies: string[] = [];
  let jarPromise: Promise<CookieJar> | undefined;
  return {
    saveCookies({ headers }) {
      if (!headers["set-cookie"]) return;
      unparsedCookies.push(...headers["set-cookie"].split("\n"));
      // Most servers set no cookie, so the library is loaded on demand.
      jarPromise ??= import("tough-cookie").then(({ CookieJar }) => new CookieJar());
    },

    async getCookieHeader() {
      if (!jarPromise) return "";
      const jar = await jarPromise;
      for (const cookie of unparsedCookies.splice(0)) jar.setCookieSync(cookie, url, { ignoreError: true });
      const header = jar.getCookieStringSync(url);
      if (header.length <= MAX_COOKIE_HEADER_BYTES) return header;
      jar.removeAllCookiesSync();
      return "";
    },
  };
}
