import { execFile, spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { buildFeedFile } from "../../../../mirror/adcp/reports/feed-file.ts";
import { SECOND } from "../../../../schemas/rules/limits.ts";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { listNewHolder, startAdcpRegistry, startRegistryForTest } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDestination } from "../../../support/mirror/adcp/configuration-builders.ts";
import { buildS3Arguments } from "../../../support/mirror/adcp/mock-s3.ts";
import { OWNER_S3_CREDENTIALS, startSeaweedFs, weed } from "../../../support/mirror/adcp/seaweedfs.ts";
import { addReceiver } from "../../../support/mirror/adcp/webhook-receiver.ts";
import { describeWith, findProgram, findToolPath } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const duckdb = findToolPath("node_modules/@duckdb/node-api");
const FORMATS = ["jsonl", "csv", "parquet"];
const FORMULA = '=HYPERLINK("x"); Žilina, s. r. o.';

/** Reads a feed file with DuckDB. */
async function queryFile(name, bytes, columns) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, bytes);
  const connection = await createRequire(import.meta.url)(duckdb).DuckDBConnection.create();
  await connection.run("set autoinstall_known_extensions = false");
  return (await connection.runAndReadAll(`select ${columns} from '${path}'`)).getRowObjectsJson();
}

describeWith({ weed, duckdb }, "reports on a real S3 server", () => {
  let testNetwork;
  let s3;
  let registry;

  beforeAll(async () => {
    [testNetwork, s3] = await Promise.all([startTestNetwork(), startSeaweedFs()]);
    registry = await startAdcpRegistry(testNetwork, [...buildS3Arguments(s3.url)], {
      options: { reportInterval: 100 },
    });
    await listNewHolder(testNetwork, registry, { operator: FORMULA, countries: ["SK", "CZ"] });
  });
  afterAll(() => Promise.all([registry?.stop(), s3?.stop(), testNetwork?.close()]));

  const listManifests = async (location) =>
    (await s3.listObjects(location)).filter((name) => name.endsWith("/manifest.json"));

  async function registerDestination(caller, fields) {
    const { configuration } = await caller.sync({ reporting_destinations: [buildDestination(fields)] });
    return configuration.reporting_destinations[0].issues[0].details;
  }

  /** A caller whose destination is proven and granted, and has had its first delivery. */
  async function addCallerWithDelivery(location) {
    const caller = await addCaller(registry);
    const { proof_object, proof_content } = await registerDestination(caller, { location });
    await Promise.all([s3.putObject(proof_object, proof_content), registry.runAdmin("grant-feed", caller.name)]);
    registry.clock.advance(SECOND);
    await expect.poll(() => listManifests(location)).toHaveLength(1);
    return { ...caller, location };
  }

  it("delivers with temporary credentials, which S3 accepts only with their session token", async () => {
    const { accessKeyId, secretAccessKey, sessionToken } = await s3.assumeRole();
    const args = [
      "--s3-endpoint",
      s3.url,
      "--s3-access-key-id",
      accessKeyId,
      "--s3-secret-access-key",
      secretAccessKey,
    ];
    async function startDelivery(location, tokenArgs) {
      const temporaryRegistry = await startRegistryForTest(testNetwork, [...args, ...tokenArgs]);
      const caller = await addCaller(temporaryRegistry);
      await temporaryRegistry.runAdmin("grant-feed", caller.name);
      const { proof_object, proof_content } = await registerDestination(caller, { location });
      await s3.putObject(proof_object, proof_content);
      return async () => (await caller.getDeliveryStatus()).destinations[0];
    }
    await expect
      .poll(await startDelivery("s3://reports/no-token/", []))
      .toMatchObject({ last_failure: "storage unavailable" });
    await startDelivery("s3://reports/token/", ["--s3-session-token", sessionToken]);
    await expect.poll(() => listManifests("s3://reports/token/")).toHaveLength(1);
  });

  it("account_authority: becomes ready after the proof, and delivers every format only after the feed is granted", async () => {
    const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    const location = "s3://reports/a+b/team=(north)&co/";
    await caller.sync({ notification_configs: [receiver.buildSubscriber({ event_types: ["principal.changed"] })] });
    const { proof_object, proof_content: ref } = await registerDestination(caller, {
      location,
      accepted_formats: [...FORMATS, "avro"],
    });
    const { configuration_version } = await caller.getPrincipal();
    await s3.putObject(proof_object, `${ref}\r\n`);
    await expect.poll(() => caller.getFirstDestination()).toMatchObject({ state: "ready", destination_ref: ref });
    await expect
      .poll(() => receiver.webhooks[0])
      .toMatchObject({ reason: "destination_state_changed", destination_id: "archive" });
    expect(await caller.getPrincipal(), "version_coherence").toMatchObject({ configuration_version });

    await addCallerWithDelivery("s3://reports/granted-first/");
    expect(await listManifests(location)).toEqual([]);
    await registry.runAdmin("grant-feed", caller.name);
    await expect.poll(() => listManifests(location)).toHaveLength(1);

    const path = location + (await listManifests(location))[0];
    const { files, license } = JSON.parse(await s3.getObject(path));
    expect([files.map(({ name }) => name), license]).toEqual([
      FORMATS.map((format) => `servers.${format}`),
      "CC-BY-4.0",
    ]);
    const [{ id, servers }] = (await registry.getRegistry()).entries;
    for (const { name, ...metadata } of files) {
      const bytes = await s3.getObject(path.replace("manifest.json", name));
      expect(metadata).toEqual({ rows: 1, bytes: bytes.length, sha256: hash("sha256", bytes) });
      expect(
        await queryFile(
          name,
          bytes,
          "host, operator, countries, status, verdict, epoch_ms(checked_at::timestamptz) as checked",
        ),
      ).toEqual([
        {
          host: id,
          operator: name.endsWith("csv") ? `'${FORMULA}` : FORMULA,
          countries: servers[0].declared.countries.join(" "),
          status: "active",
          verdict: null,
          checked: String(Date.parse(servers[0].observed.checkedAt)),
        },
      ]);
    }
  });

  it("proof_file_transfer: rejects another caller's proof, and requires write access", async () => {
    const [owner, otherCaller] = await Promise.all([addCallerWithDelivery("s3://reports/taken/"), addCaller(registry)]);
    const { proof_object } = await registerDestination(otherCaller, { location: owner.location });
    await s3.putObject(proof_object, (await owner.getFirstDestination()).destination_ref);
    const secondProof = await registerDestination(owner, { location: "s3://read-only/isto/" });
    await s3.putObject(secondProof.proof_object, secondProof.proof_content);
    await expect
      .poll(() => owner.getFirstDestination())
      .toMatchObject({ state: "action_required", setup: { action: "grant_access" } });
    const { setup, destination_ref } = await otherCaller.getFirstDestination();
    expect(setup).toEqual({ action: "prove_control" });
    expect(await s3.listObjects(`${owner.location}${destination_ref}/`)).toEqual([]);
  });

  it("suspension_and_revocation: stops on suspension, retirement and revoke-feed, and deletes nothing", async () => {
    const callers = await Promise.all(
      ["active", "suspended", "retired", "ungranted"].map((name) => addCallerWithDelivery(`s3://reports/${name}/`)),
    );
    const [, suspendedCaller, retiredCaller, ungrantedCaller] = callers;
    const countManifests = () =>
      Promise.all(callers.map(async ({ location }) => (await listManifests(location)).length));
    const setActive = (active) =>
      suspendedCaller.sync({
        reporting_destinations: [buildDestination({ location: suspendedCaller.location, active })],
      });
    await Promise.all([
      setActive(false),
      retiredCaller.sync({ reporting_destinations: [] }),
      registry.runAdmin("revoke-feed", ungrantedCaller.name),
    ]);
    for (const deliveryCount of [2, 3]) {
      await listNewHolder(testNetwork, registry);
      await expect.poll(countManifests).toEqual([deliveryCount, 1, 1, 1]);
    }
    expect((await setActive(true)).configuration.reporting_destinations).toMatchObject([{ state: "ready" }]);
    await expect.poll(countManifests).toEqual([3, 2, 1, 1]);
  });

  describeWith({ aws: findProgram("aws") }, "docs/principals.md", () => {
    it("the example receives a verified webhook and a file", async () => {
      const [cwd, caller] = [createTempDirectory(), await addCaller(registry)];
      const env = {
        ...process.env,
        ISTO_AGENT: registry.url,
        ISTO_TOKEN: caller.token,
        HOOK_URL: "https://hooks.example/adcp",
        PORT: "0",
        AWS_ENDPOINT_URL: s3.url,
        AWS_DEFAULT_REGION: "us-east-1",
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_ACCESS_KEY_ID: OWNER_S3_CREDENTIALS.accessKeyId,
        AWS_SECRET_ACCESS_KEY: OWNER_S3_CREDENTIALS.secretAccessKey,
      };
      const runShell = (script) =>
        promisify(execFile)("sh", ["-ec", `isto() { "${process.execPath}" "${cliPath}" "$@"; }\n${script}`], {
          cwd,
          env,
        });
      const [applyScript, proofScript, downloadScript] = readCodeBlocks("docs/principals.md", "sh");
      writeFileSync(join(cwd, "receiver.mjs"), readCodeBlocks("docs/principals.md", "js")[0]);
      writeFileSync(join(cwd, "principal.json"), readCodeBlocks("docs/principals.md", "json")[0]);

      const receiver = spawn(process.execPath, ["receiver.mjs"], { cwd, env });
      onTestFinished(() => void receiver.kill());
      const port = Number(String(await once(receiver.stdout, "data")).match(/port (\d+)/)[1]);
      let output = "";
      receiver.stdout.on("data", (text) => (output += text));
      let headers;
      testNetwork.addSite("hooks.example", (request, response) => {
        ({ headers } = request);
        request.pipe(
          httpRequest({ host: "127.0.0.1", port, method: "POST", headers }, (reply) =>
            reply.pipe(response.writeHead(reply.statusCode)),
          ).on("error", () => response.destroy()),
        );
      });

      env.REF = (await runShell(applyScript)).stdout.match(/destination_ref: (\S+)/)[1];
      await listNewHolder(testNetwork, registry);
      await Promise.all([runShell(proofScript), registry.runAdmin("grant-feed", caller.name)]);
      await expect.poll(() => output).toMatch(/(?=.*capabilities\.changed)(?=.*principal\.changed)/s);
      const tamperedRequest = {
        method: "POST",
        body: "{}",
        headers: { signature: headers.signature, "signature-input": headers["signature-input"] },
      };
      expect((await fetch(`http://127.0.0.1:${port}`, tamperedRequest)).status).toBe(401);
      await expect.poll(() => listManifests("s3://reports/isto/")).toHaveLength(1);
      await runShell(downloadScript);
      expect(readdirSync(join(cwd, "reports"), { recursive: true }).join()).toMatch(/\d+\/servers\.csv/);
    });
  });
});

describeWith({ duckdb }, "feed files", () => {
  it.each([0, 2500])("contain all %i servers and their verdicts", async (count) => {
    const declared = {
      url: "https://a.example/mcp",
      binding: "mcp",
      profiles: [],
      countries: [],
      categories: [],
      languages: [],
    };
    const servers = [{ declared, observed: { status: "unchecked" } }];
    const entries = Array.from({ length: count }, (_, index) => ({
      id: `h${index}`,
      declared: { operator: { name: "A" } },
      servers,
    }));
    const report = { hosts: entries.map(({ id }) => ({ id, verdict: "confirmed" })) };
    // An empty JSONL file has no columns to count.
    for (const format of FORMATS.slice(count ? 0 : 1)) {
      const { name, body } = await buildFeedFile({ entries, report }, format);
      const counts = await queryFile(
        name,
        body,
        "count(distinct host)::int as hosts, count(verdict)::int as verdicts, count(checked_at)::int as checked",
      );
      expect(counts).toEqual([{ hosts: count, verdicts: count, checked: 0 }]);
    }
  });
});
