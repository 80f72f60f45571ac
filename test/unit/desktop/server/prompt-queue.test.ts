import { describe, expect, it } from "vitest";
import { createPromptQueue } from "../../../../desktop/server/prompts/prompt-queue.ts";
import { derivePromptStatus } from "../../../../desktop/server/prompts/prompt-status.ts";
import { createViewMapper } from "../../../../desktop/server/view-mapper.ts";

const viewMapper = createViewMapper();
const createQueue = () => createPromptQueue({ viewMapper, readStoredState: async () => ({}), onChange() {} });
const createPrompt = (id, ttlMs) => ({ id, rows: [], expiresAt: new Date(Date.now() + ttlMs).toISOString() });

describe("the prompt queue", () => {
  it("distinguishes an expired prompt from one that the agent cancelled", async () => {
    const queue = createQueue();
    const controller = new AbortController();
    const prompts = [createPrompt("expired", 0), createPrompt("valid", 600_000)];
    const answers = prompts.map((prompt) => queue.enqueue(prompt, controller.signal));
    controller.abort();
    expect(await Promise.all(answers)).toEqual([undefined, undefined]);
    expect(queue.getState().prompts.map(({ status }) => status.kind)).toEqual(["expired", "cancelled-by-agent"]);
  });

  it("requests the Choose view while a prompt is open, and does not dismiss that prompt", () => {
    const queue = createQueue();
    queue.enqueue(createPrompt("open", 600_000), new AbortController().signal);
    queue.dismiss("open");
    queue.requestView("requests");
    expect(queue.getState().viewRequest.view).toBe("choose");
    queue.answer("open", undefined);
    queue.requestView("requests");
    expect(queue.getState().viewRequest.view).toBe("requests");
  });
});

describe("derivePromptStatus after an answer", () => {
  const holder = { host: "a.example" };
  const prompt = { id: "p", purpose: "publish", expiresAt: "2030-01-01T00:00:00Z" };
  const selectedHosts = [holder.host, "b.example"];
  const answeredState = { state: "answered", holder };
  const record = { state: "unknown", holder, createdAt: "2029-01-01T00:00:00Z" };

  it.each([
    ["nothing is stored yet", {}, {}, { kind: "pending" }],
    ["the send has not started", {}, { promptState: answeredState }, { kind: "pending" }],
    [
      "the caller closed before the send",
      { callerClosedAt: 1 },
      { promptState: answeredState },
      { kind: "cancelled-by-agent" },
    ],
    ["the prompt expired first", {}, { promptState: { state: "expired" } }, { kind: "expired" }],
    ["verification failed", {}, { promptState: { ...answeredState, failure: "reason" } }, { kind: "failed" }],
    ["it is a search", { prompt: { purpose: "search" } }, { promptState: answeredState }, { kind: "selected" }],
    ["a record exists", { callerClosedAt: 1 }, { records: [record] }, { deliveries: [{ isRepeat: false }] }],
    ["another holder has no record yet", { selectedHosts }, { records: [record] }, { pendingHosts: ["b.example"] }],
    [
      "the caller closed before it reached another holder",
      { selectedHosts, callerClosedAt: 1 },
      { records: [record] },
      { unsentHosts: ["b.example"] },
    ],
    [
      "a retry is in flight",
      { retryingHosts: [holder.host] },
      { records: [record] },
      { deliveries: [{ intent: { status: "sending" } }] },
    ],
    ["a local send was refused", { callerError: { message: "reason" }, callerClosedAt: 1 }, {}, { kind: "failed" }],
    [
      "the record predates the answer",
      { answeredAt: Date.parse("2029-06-01") },
      { records: [record] },
      { deliveries: [{ isRepeat: true }] },
    ],
  ])("when %s", (_, overrides, storedState, expected) => {
    const session = { prompt, answeredAt: 0, selectedHosts: [holder.host], ...overrides };
    expect(derivePromptStatus(session, storedState, viewMapper)).toMatchObject(expected);
  });
});
