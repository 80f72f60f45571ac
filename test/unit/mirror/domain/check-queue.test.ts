import { expect, it } from "vitest";
import { createCheckQueue } from "../../../../mirror/domain/check-queue.ts";
import { limits } from "../../../../schemas/rules/limits.ts";

const buildRecords = (count, slow = false) =>
  Array.from({ length: count }, (_, index) => ({ host: `h${index}.example`, dueAt: index, lastCheck: { slow } }));

function createQueueWithHosts(records) {
  const queue = createCheckQueue();
  queue.setDueHosts(records);
  return { ...queue, takeAllJobs: (isLeaseBusy = () => false) => [...queue.takeJobs(isLeaseBusy)] };
}

it("orders hosts by due time, with previously slow hosts last", () => {
  const queue = createQueueWithHosts([
    { host: "slow.example", dueAt: 0, lastCheck: { slow: true } },
    { host: "later.example", dueAt: 2 },
    { host: "earlier.example", dueAt: 1 },
  ]);
  expect(queue.takeAllJobs().map(({ host }) => host)).toEqual(["earlier.example", "later.example", "slow.example"]);
});

it("starts another job when one finishes", () => {
  const queue = createQueueWithHosts(buildRecords(100));
  const jobs = queue.takeAllJobs();
  expect([jobs.length, queue.takeAllJobs().length]).toEqual([limits.concurrentChecks, 0]);
  queue.finishJob(jobs[0]);
  expect(queue.takeAllJobs()).toHaveLength(1);
});

it.each([
  [false, limits.openChecks],
  [true, limits.openChecks / 2],
])("limits hanging checks of hosts with slow = %s to %i", (slow, expectedCount) => {
  const queue = createQueueWithHosts(buildRecords(1000, slow));
  for (let round = 0; round < 10; round++) for (const job of queue.takeAllJobs()) queue.markSlow(job);
  expect(1000 - queue.getWaitingCount()).toBe(expectedCount);
});

it("retains a job while its lease is busy", () => {
  const queue = createQueueWithHosts(buildRecords(1));
  expect([queue.takeAllJobs(() => true).length, queue.takeAllJobs().length]).toEqual([0, 1]);
});
