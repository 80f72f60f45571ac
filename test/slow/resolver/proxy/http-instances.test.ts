import pLimit from "p-limit";
import { expect, it, onTestFinished } from "vitest";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import {
  getHostHeaders,
  postStatelessCall,
  postToolCall,
  spawnHttpProxy,
} from "../../../support/resolver/proxy/http-proxy.ts";
import { startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const PERSON_COUNT = 1000;
const CONCURRENCY = 16;

describeWith({ initdb }, "two HTTP proxies on PostgreSQL", () => {
  it("serve 1,000 people while one is killed", { timeout: 600_000 }, async () => {
    const fixture = await startProxyFixture();
    const postgres = await startPostgres();
    onTestFinished(postgres.close);
    const databaseUrl = await postgres.createDatabase();
    const proxies = await Promise.all([0, 1].map(() => spawnHttpProxy(fixture, ["--database", databaseUrl])));
    const [killedProxy, runningProxy] = proxies;
    onTestFinished(() => Promise.all(proxies.map((proxy) => proxy.stop())));
    const getStatement = (person) => `kombi for ${person}`;

    /** Alternates between the instances, and repeats a failed request at `runningProxy`, as a load balancer would. */
    async function publishForPerson(person, index) {
      const params = {
        name: "intent_publish_intent",
        arguments: { ...WISH_ARGUMENTS, statement: getStatement(person) },
      };
      const postPublishCall = ({ url }) => postStatelessCall(url, getHostHeaders(person), params);
      for (let step = index; ; step++) {
        const result = await postPublishCall(proxies[step % 2]).catch(() => postPublishCall(runningProxy));
        if (result.inputRequests) {
          params.requestState = result.requestState;
          params.inputResponses = { holder: selectOption("Alfa")(result.inputRequests.holder.params) };
        } else if (result.structuredContent.outcome !== "waiting") return result.structuredContent;
      }
    }

    const people = Array.from({ length: PERSON_COUNT }, (_, index) => `person-${index}`);
    const results = await pLimit(CONCURRENCY).map(people, (person, index) => {
      if (index === PERSON_COUNT / 2) killedProxy.child.kill("SIGKILL");
      return publishForPerson(person, index);
    });

    const receivedStatements = fixture.alfaHolder.getToolCalls().flatMap((call) => call.arguments.statement ?? []);
    expect(new Set(receivedStatements).size).toBe(receivedStatements.length);
    // Only a send that was in flight in the killed process may lack its code, and it must say so.
    const unpublishedResults = results.filter(({ outcome }) => outcome !== "published");
    expect(unpublishedResults.length).toBeLessThanOrEqual(CONCURRENCY);
    expect(unpublishedResults.filter(({ outcome }) => outcome !== "unknown")).toEqual([]);
    await pLimit(CONCURRENCY).map(people, async (person, index) => {
      const { intentCode, outcome } = results[index];
      const { intents } = await postToolCall(runningProxy.url, getHostHeaders(person), "intent_list_intents");
      expect(intents).toMatchObject([{ state: outcome, wish: { statement: getStatement(person) } }]);
      expect(intents[0].intentCode).toBe(intentCode);
      if (intentCode) expect(fixture.alfaHolder.intents.get(intentCode).wish.statement).toBe(getStatement(person));
    });
  });
});

describeWith({ initdb }, "an HTTP proxy on PostgreSQL", () => {
  it("answers /healthz with 503 while the database is down", async () => {
    const [fixture, postgres] = await Promise.all([startProxyFixture(), startPostgres()]);
    onTestFinished(postgres.close);
    const proxy = await spawnHttpProxy(fixture, ["--database", await postgres.createDatabase()]);
    onTestFinished(() => proxy.stop());
    const fetchHealth = () => fetch(new URL("/healthz", proxy.url));
    expect((await fetchHealth()).status).toBe(200);
    await postgres.stop();
    const response = await fetchHealth();
    await postgres.start();
    expect([response.status, await response.json()]).toEqual([503, { status: "unavailable" }]);
    await expect.poll(async () => (await fetchHealth()).status).toBe(200);
  });
});
