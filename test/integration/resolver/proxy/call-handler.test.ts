import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { createCallHandler } from "../../../../resolver/proxy/call-handler.ts";
import { MIN_READING_TIME_MS } from "../../../../resolver/proxy/form/parse-form-response.ts";
import { IstoError } from "../../../../schemas/rules/errors.ts";
import {
  answerInOrder,
  connectInProcess,
  getFormOptions,
  REVISIONS,
  selectOption,
} from "../../../support/resolver/proxy/agent-app.ts";
import {
  AMBIGUOUS_WISH_ARGUMENTS,
  dropPublishRequests,
  isPublishRequest,
  startProxyFixture,
  WISH_ARGUMENTS,
} from "../../../support/resolver/proxy/proxy-fixture.ts";

async function connectApp(options) {
  const fixture = await startProxyFixture();
  return { ...fixture, app: await connectInProcess(fixture.openTools(), options) };
}

/** Stops `Date`, so that the time a form was open does not depend on the machine's load. */
function freezeDate({ onTestFinished }) {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
}

const BETA_URL = "https://beta.example/mcp";
const neverAnswer = () => new Promise(() => {});

describe.each(REVISIONS)("§7.2: the form in revision %s", (revision) => {
  it("shows the wish and equal options, and contacts no holder before the choice", async () => {
    let requestsBeforeChoice;
    const answerForm = (form) => {
      requestsBeforeChoice = getHolderRequests();
      return selectOption("Alfa")(form);
    };
    const { app, alfaHolder, betaHolder, getHolderRequests } = await connectApp({ revision, answerForm });
    await app.publish({ niceToHave: "ťažné", buyBy: "2099-06-30", hiddenLimit: 14000, currency: "EUR" });

    expect([requestsBeforeChoice, betaHolder.receivedRequests, alfaHolder.intents.size]).toEqual([[], [], 1]);
    const [{ message, requestedSchema }] = app.forms;
    for (const text of [
      WISH_ARGUMENTS.statement,
      "ťažné",
      "2099-06-30",
      "14000 EUR",
      "random",
      "not a certification",
    ]) {
      expect(message).toContain(text);
    }
    expect(requestedSchema).toMatchObject({ required: ["holder"], properties: { remember: { default: false } } });
    expect(requestedSchema.properties.holder).not.toHaveProperty("default");
    expect(requestedSchema.properties.holder).toHaveProperty(revision === "2025-06-18" ? "enum" : "oneOf");
    const [firstLabel, ...holderLabels] = getFormOptions(app.forms[0]).map(({ title }) => title);
    expect([firstLabel, ...holderLabels.sort()]).toEqual([
      "None: send nothing",
      expect.stringMatching(/^beta\.example · calls itself "Beta" · sk · checked /),
      expect.stringMatching(/^www\.alfa\.example · calls itself "Alfa"/),
    ]);
  });

  it("lists a domain with several servers once, and opens it as a second form", async () => {
    const answerForm = answerInOrder(selectOption("more on beta.example"), selectOption("Beta North"));
    const { app, alfaHolder, betaHolder, holders, testNetwork } = await connectApp({ revision, answerForm });
    holders.push(testNetwork.addHolder("north.beta.example", { operator: "Beta North" }));
    expect(await app.publish()).toMatchObject({ outcome: "published", holder: { host: "north.beta.example" } });
    expect(app.forms.map((form) => getFormOptions(form).length)).toEqual([3, 3]);
    expect([...alfaHolder.receivedRequests, ...betaHolder.receivedRequests]).toEqual([]);
  });

  it("treats a decline after the reading time as final, and remembers nothing", async (context) => {
    freezeDate(context);
    const answerForm = () => {
      vi.advanceTimersByTime(MIN_READING_TIME_MS);
      return { action: "decline", content: { holder: BETA_URL, remember: true } };
    };
    const browserChooser = vi.fn();
    const { app, getHolderRequests } = await connectApp({ revision, answerForm, browserChooser });
    for (const formCount of [1, 2]) {
      expect(await app.publish()).toMatchObject({ outcome: "cancelled", isError: true });
      expect(app.forms).toHaveLength(formCount);
    }
    expect([getHolderRequests(), browserChooser.mock.calls]).toEqual([[], []]);
  });

  it("reports cannot-ask if the agent app declines at once or accepts without a holder", async (context) => {
    freezeDate(context);
    const responses = [{ action: "decline" }, { action: "accept" }];
    const { app, getHolderRequests } = await connectApp({ revision, answerForm: () => responses.shift() });
    while (responses.length > 0) {
      const result = await app.publish();
      expect(result).toMatchObject({ outcome: "cannot-ask", isError: true, totalCount: 2 });
      expect(result.text).not.toMatch(/cancel/i);
    }
    expect(getHolderRequests()).toEqual([]);
  });

  it("asks in the browser if the agent app accepts without a holder", async () => {
    const browserChooser = async () => ({ url: BETA_URL });
    const { app } = await connectApp({ revision, answerForm: () => ({ action: "accept" }), browserChooser });
    expect(await app.publish()).toMatchObject({ outcome: "published", holder: { host: "beta.example" } });
  });

  it("also asks in the browser if the agent app never answers", async () => {
    const browserChooser = async () => ({ url: BETA_URL });
    const { app, betaHolder } = await connectApp({
      revision,
      answerForm: neverAnswer,
      browserChooser,
      formFallbackDelayMs: 10,
    });
    app.publish().catch(() => {});
    await expect
      .poll(async () => (await app.call("intent_list_intents")).intents)
      .toMatchObject([{ state: "published" }]);
    expect(betaHolder.intents.size).toBe(1);
  });

  it("sends nothing if the call is cancelled before the person answers", async () => {
    const controller = new AbortController();
    const answerForm = (form) => {
      controller.abort();
      return selectOption("Alfa")(form);
    };
    const { app, getHolderRequests } = await connectApp({ revision, answerForm });
    await expect(app.publish({}, { signal: controller.signal })).rejects.toThrow();
    await sleep(100);
    expect([(await app.call("intent_list_intents")).intents, getHolderRequests()]).toEqual([[], []]);
  });

  it("gives concurrent equal calls one outcome", async () => {
    const { app, alfaHolder } = await connectApp({ revision, answerForm: selectOption("Alfa") });
    const results = await Promise.all([app.publish(), app.publish()]);
    const [intentCode] = alfaHolder.intents.keys();
    expect([results, alfaHolder.getToolCalls().length]).toMatchObject([[{ intentCode }, { intentCode }], 1]);
  });

  it("sends an ambiguous number only with the not-phone checkbox", async () => {
    const answerForm = answerInOrder(selectOption("Alfa"), selectOption("Alfa", { "not-phone": true }));
    const { app, alfaHolder } = await connectApp({ revision, answerForm });
    expect(await app.publish(AMBIGUOUS_WISH_ARGUMENTS)).toMatchObject({ outcome: "refused", isError: true });
    expect(alfaHolder.getToolCalls()).toEqual([]);
    expect(app.forms[0].requestedSchema.properties["not-phone"]).toMatchObject({
      type: "boolean",
      default: false,
      description: expect.stringContaining("725 500 000"),
    });
    expect(await app.publish(AMBIGUOUS_WISH_ARGUMENTS)).toMatchObject({ outcome: "published" });
  });

  it("resends after an unknown outcome only with the resend checkbox", async () => {
    const answerForm = answerInOrder(
      selectOption("Alfa"),
      selectOption("Alfa"),
      selectOption("Alfa", { resend: true }),
    );
    const { app, alfaHolder } = await connectApp({ revision, answerForm });
    dropPublishRequests(alfaHolder);
    expect(await app.publish()).toMatchObject({ outcome: "unknown", isError: true, repeated: false });
    alfaHolder.intercept = undefined;
    expect(await app.publish()).toMatchObject({ outcome: "unknown", isError: true, repeated: true });
    expect(alfaHolder.receivedRequests.filter(isPublishRequest)).toHaveLength(1);
    expect(await app.publish()).toMatchObject({ outcome: "published", repeated: false });
    expect(app.forms.map((form) => form.requestedSchema.properties.resend?.default)).toEqual([undefined, false, false]);
  });

  it("rejects an unknown tool with a protocol error", async () => {
    const { app } = await connectApp({ revision });
    await expect(app.call("intent_choose_holder")).rejects.toMatchObject({ code: -32602 });
  });
});

it("asks in the desktop app first, then in the form, then in the browser", async () => {
  const promptTargets = [];
  const createFailingChooser = (target) => async () => {
    promptTargets.push(target);
    throw new IstoError("unavailable", "Closed.");
  };
  const { app } = await connectApp({
    appChooser: createFailingChooser("app"),
    answerForm: createFailingChooser("form"),
    browserChooser: createFailingChooser("browser"),
  });
  expect(await app.publish()).toMatchObject({ outcome: "cannot-ask" });
  expect(promptTargets).toEqual(["app", "form", "browser"]);
});

it("does not use the form if isFormEnabled is false", async () => {
  const { app } = await connectApp({ answerForm: selectOption("Alfa"), isFormEnabled: false });
  expect([await app.publish(), app.forms]).toMatchObject([{ outcome: "cannot-ask" }, []]);
});

it("closes the browser prompt when the form is answered first", async () => {
  let browserSignal;
  const browserChooser = (_prompt, { signal }) => {
    browserSignal = signal;
    return neverAnswer();
  };
  const answerForm = (form) => vi.waitUntil(() => browserSignal, 30_000).then(() => selectOption("Alfa")(form));
  const { app } = await connectApp({ answerForm, browserChooser, formFallbackDelayMs: 10 });
  expect([await app.publish(), browserSignal.aborted]).toMatchObject([{ outcome: "published" }, true]);
});

describe("requestState in revision 2026-07-28", () => {
  function callInstance(fixture, fields = {}) {
    const call = {
      name: "intent_publish_intent",
      args: WISH_ARGUMENTS,
      scope: {},
      revision: "2026-07-28",
      supportsForms: true,
    };
    return createCallHandler({ tools: fixture.openTools() }).handleCall({ ...call, ...fields });
  }

  it("lets another instance read the response, even without the arguments", async () => {
    const fixture = await startProxyFixture();
    const { requestState, inputRequests } = await callInstance(fixture);
    const inputResponses = { holder: selectOption("Beta")(inputRequests.holder.params) };
    const { structuredContent } = await callInstance(fixture, { args: {}, requestState, inputResponses });
    expect(structuredContent).toMatchObject({ outcome: "published", wish: { statement: WISH_ARGUMENTS.statement } });
  });

  it("returns the same form once more if the call has no response, then reports cannot-ask", async () => {
    const fixture = await startProxyFixture();
    const firstResponse = await callInstance(fixture);
    const secondResponse = await callInstance(fixture, { requestState: firstResponse.requestState });
    expect(secondResponse.inputRequests).toEqual(firstResponse.inputRequests);
    const thirdResponse = await callInstance(fixture, { requestState: secondResponse.requestState });
    expect([thirdResponse.structuredContent.outcome, fixture.getHolderRequests()]).toEqual(["cannot-ask", []]);
  });

  it("ignores a response that comes without a valid requestState", async () => {
    const fixture = await startProxyFixture();
    const inputResponses = { holder: { action: "accept", content: { holder: BETA_URL } } };
    const response = await callInstance(fixture, { requestState: "invalid", inputResponses });
    expect([response.resultType, fixture.getHolderRequests()]).toEqual(["input_required", []]);
  });
});
