import fc from "fast-check";
import { expect, it } from "vitest";
import { createHostIndex } from "../../../../mirror/db/host-index.ts";

it("lists the latest records in order after any changes, and never modifies an earlier list", () => {
  const change = fc.tuple(fc.constantFrom(..."abcdefgh"), fc.option(fc.nat(), { nil: undefined, freq: 3 }));
  fc.assert(
    fc.property(fc.array(fc.array(change)), (batches) => {
      const [index, expectedRecords] = [createHostIndex(), {}];
      for (const batch of batches) {
        for (const [host, dueAt] of batch) {
          expectedRecords[host] = dueAt === undefined ? undefined : { host, dueAt };
          index.set(host, expectedRecords[host]);
        }
        const sortedHosts = Object.keys(expectedRecords).sort();
        expect(Object.freeze(index.list())).toEqual(sortedHosts.flatMap((host) => expectedRecords[host] ?? []));
      }
    }),
  );
});
