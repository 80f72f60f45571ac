import { lookup, Resolver } from "node:dns/promises";

/** Resolves a hostname to its IP addresses. */
export type Lookup = (hostname: string) => Promise<string[]>;

// After one address family has answered, how long to wait for the other, which some name servers never answer.
// The wait for A records covers one retransmission, because many machines have no IPv6 route.
const A_RECORD_WAIT_MS = 3000;
const AAAA_RECORD_WAIT_MS = 250;

/** Uses the operating system's resolver, which follows the hosts file, VPNs and changes of name servers. */
export const lookupWithSystemResolver: Lookup = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

/** Queries DNS directly. The system resolver runs on libuv's four threads, which a few slow names would exhaust. */
export function createDnsLookup(resolver = new Resolver({ timeout: 2000, tries: 3 })): {
  lookup: Lookup;
  cancel(): void;
} {
  return { lookup: (hostname) => resolveBothFamilies(resolver, hostname), cancel: () => resolver.cancel() };
}

async function resolveBothFamilies(resolver: Resolver, hostname: string): Promise<string[]> {
  const [ipv4Query, ipv6Query] = [resolver.resolve4(hostname), resolver.resolve6(hostname)];
  await Promise.any([ipv4Query, ipv6Query]).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
  const addresses = await Promise.all([
    waitForAddresses(ipv4Query, A_RECORD_WAIT_MS),
    waitForAddresses(ipv6Query, AAAA_RECORD_WAIT_MS),
  ]);
  return addresses.flat();
}

/** Resolves to an empty list if `query` fails or takes longer than `timeoutMs`. */
function waitForAddresses(query: Promise<string[]>, timeoutMs: number): Promise<string[]> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs, []);
    query.then(resolve, () => resolve([])).finally(() => clearTimeout(timer));
  });
}
