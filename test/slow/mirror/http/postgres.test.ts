import pg from "pg";
import { afterAll, beforeAll, expect, it } from "vitest";
import { HOUR } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory, runIsto } from "../../../support/cli.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

describeWith({ PostgreSQL: initdb }, "two instances on PostgreSQL", () => {
  let testNetwork;
  let postgres;
  let databaseUrl;
  let instances;
  beforeAll(async () => {
    [testNetwork, postgres] = await Promise.all([startTestNetwork(), startPostgres()]);
    databaseUrl = await postgres.createDatabase();
    const args = ["--database", databaseUrl, "--public-url", "https://list.example"];
    const startInstance = () => startRegistryApp(testNetwork, args, { timings: { snapshotLoadTimeoutMs: HOUR } });
    instances = [await startInstance(), await startInstance()];
  });
  afterAll(async () => {
    await Promise.all(instances.map(({ stop }) => stop()));
    await Promise.all([testNetwork.close(), postgres.close()]);
  });

  it("a form submission joins the check that is running on the other instance", async () => {
    const holder = testNetwork.addHolder("joined.example");
    const interception = new Promise(
      (resolve) => (holder.intercept = (_request, _response, respond) => resolve(respond)),
    );
    const submitForm = async ({ url }) =>
      (await fetch(`${url}/registry/get-listed`, { method: "POST", body: `host=${holder.host}` })).text();
    const firstPage = submitForm(instances[0]);
    const respond = await interception;
    const secondPage = submitForm(instances[1]);
    expect((await instances[1].submit(holder.host)).status).toBe(429);
    holder.intercept = undefined;
    respond();
    for (const html of await Promise.all([firstPage, secondPage])) expect(html).toContain("is in the registry");
  });

  it("share blocks, reinstatements and the audit log", async () => {
    const [firstInstance, secondInstance] = instances;
    const { host } = testNetwork.addHolder("www.fraud.example");
    await firstInstance.submit(host);
    await secondInstance.callAdmin("block", ["fraud.example"], { options: { class: "legal" } });
    expect(await (await firstInstance.get(`/registry/v0/hosts/${host}`)).json()).toMatchObject({
      state: "removed",
      removalClass: "legal",
    });
    await firstInstance.callAdmin("reinstate", ["fraud.example"]);
    expect(await secondInstance.getStatus(host)).toBe("active");
    expect(await (await secondInstance.get(`/registry/hosts/${host}`)).text()).toMatch(
      /Listed again.*Removed.*Listed/s,
    );

    const filter = ["--subject", "fraud.example", "--since", "1h", "--json"];
    const { stdout } = await runIsto([
      "admin",
      "trail",
      "--database",
      databaseUrl,
      "--data",
      createTempDirectory(),
      ...filter,
    ]);
    expect(JSON.parse(stdout).trail).toMatchObject([{ action: "block" }, { action: "reinstate" }]);
  });

  it("/healthz responds while every snapshot query is blocked", async () => {
    const client = new pg.Client(databaseUrl);
    await client.connect();
    await client.query("begin; lock table documents");
    let isReadyzPending = true;
    const readiness = instances[0].get("/readyz").finally(() => (isReadyzPending = false));
    expect((await instances[0].get("/healthz")).status).toBe(200);
    expect(isReadyzPending).toBe(true);
    await client.end();
    expect((await readiness).status).toBe(200);
  });

  it("during a database outage, a host's page has its status, and feeds and admin commands fail clearly", async () => {
    const [instance] = instances;
    const { host } = testNetwork.addHolder("outage.example");
    await instance.submit(host);
    await postgres.stop();
    const html = await (await instance.get(`/registry/hosts/${host}`)).text();
    expect(html).toMatch(/<strong>Listed<.*can't read the timeline/s);
    expect((await instance.get(`/registry/hosts/${host}/changes.atom`)).status).toBe(503);
    expect((await instance.callAdmin("block", [host])).body.error).toContain("Check that its database is available");
    await postgres.start();
  });
});
