import { expect, it } from "vitest";
import { coalesce } from "../../../util/coalesce.ts";
import { raceWithSignal, singleFlight } from "../../../util/single-flight.ts";

function createCountingTask() {
  let runCount = 0;
  return async () => ++runCount;
}

it("singleFlight shares the call in flight, and starts a new one after it", async () => {
  const runTask = singleFlight(createCountingTask());
  expect([...(await Promise.all([runTask(), runTask()])), await runTask()]).toEqual([1, 1, 2]);
});

it("coalesce gives calls made during a run the result of the next run", async () => {
  const runTask = coalesce(createCountingTask());
  const firstRun = runTask();
  await Promise.resolve();
  expect(await Promise.all([firstRun, runTask(), runTask()])).toEqual([1, 2, 2]);
});

it("raceWithSignal rejects with the abort reason while the operation is pending", async () => {
  const controller = new AbortController();
  const race = raceWithSignal(new Promise(() => {}), controller.signal);
  controller.abort(new Error("shutdown"));
  await expect(race).rejects.toThrow("shutdown");
});
