import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startAdcpRegistry } from "../../../../support/mirror/adcp/adcp-registry.ts";
import {
  addCaller,
  createCallerClient,
  getOutcome,
  postToolCall,
} from "../../../../support/mirror/adcp/caller-client.ts";
import {
  buildDeclarations,
  buildDestination,
  buildInactiveSubscriber,
} from "../../../../support/mirror/adcp/configuration-builders.ts";
import { REGISTRY_S3_CREDENTIALS, serveMockS3 } from "../../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver } from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const SUBSCRIBER_FIELD = "configuration.notification_configs[0]";
const DESTINATION_FIELD = "configuration.reporting_destinations[0]";

let testNetwork;
let registry;
let defaultCaller;

beforeAll(async () => {
  testNetwork = await startTestNetwork();
  registry = await startAdcpRegistry(testNetwork, (await serveMockS3(testNetwork)).args);
  defaultCaller = await addCaller(registry);
});
afterAll(() => Promise.all([registry.stop(), testNetwork.close()]));

describe("offering_boundary", () => {
  it.each([
    ["pattern", { pattern: "warehouse_materialization", accepted_formats: undefined }],
    ["transport", { transport: "gcs", location: "gs://reports/" }],
    ["accepted_formats", { accepted_formats: ["avro", "orc"] }],
    ["accepted_verification_profiles", { accepted_verification_profiles: ["native_commit"] }],
  ])("rejects the whole request for an unsupported %s", async (field, fields) => {
    const before = await defaultCaller.getPrincipal();
    const result = await defaultCaller.sync({
      reporting_destinations: [buildDestination(fields)],
      ...buildDeclarations("never"),
    });
    expect(getOutcome(result)).toBe(`UNSUPPORTED_FEATURE ${DESTINATION_FIELD}.${field}`);
    expect(await defaultCaller.getPrincipal()).toEqual(before);
  });

  it("rejects an oversize section", async () => {
    const subscribers = Array.from({ length: 17 }, (_, index) =>
      buildInactiveSubscriber({ subscriber_id: `s${index}` }),
    );
    expect(getOutcome(await defaultCaller.sync({ notification_configs: subscribers }))).toBe(
      "INVALID_REQUEST configuration.notification_configs",
    );
  });

  it.each([
    ["configuration.notification_configs", "100 items", { notification_configs: Array(300_000).fill({}) }],
    [
      `${SUBSCRIBER_FIELD}.url`,
      "4096 characters",
      { notification_configs: [buildInactiveSubscriber({ url: "a:".repeat(400_000) })] },
    ],
    [
      `${SUBSCRIBER_FIELD}.ext`,
      "4 KB",
      { notification_configs: [buildInactiveSubscriber({ ext: { a: "a".repeat(5000) } })] },
    ],
  ])("rejects %s over %s, and names the limit", async (field, limit, configuration) => {
    expect((await defaultCaller.sync(configuration)).errors).toMatchObject([
      { code: "INVALID_REQUEST", field, message: expect.stringContaining(limit) },
    ]);
  });

  it("applies a supported destination, and reports the required setup action", async () => {
    const { configuration } = await defaultCaller.sync({
      reporting_destinations: [buildDestination({ accepted_formats: ["avro", "csv"] })],
    });
    expect(configuration.reporting_destinations).toMatchObject([
      { state: "action_required", setup: { action: "prove_control" } },
    ]);
  });

  it("does not advertise, return or accept destinations if no storage is configured", async () => {
    const registryWithoutS3 = await startAdcpRegistry(testNetwork);
    const caller = await addCaller(registryWithoutS3);
    expect((await caller.callTask("get_adcp_capabilities")).adcp.principal.supported_sections).toEqual([
      "notification_configs",
      "declarations",
    ]);
    expect(getOutcome(await caller.sync({ reporting_destinations: [] }))).toBe(
      "UNSUPPORTED_FEATURE configuration.reporting_destinations",
    );
    expect((await caller.sync({ declarations: {} })).configuration).toEqual({
      notification_configs: [],
      declarations: { declared: {}, accepted: {} },
    });
    await registryWithoutS3.stop();
  });
});

describe("declarations_intersection", () => {
  it("returns the declared, accepted, selected and excluded values", async () => {
    const declared = { async_adcp_versions: ["4.0", "3.2"], experimental_features: ["unknown.feature"] };
    expect((await defaultCaller.sync({ declarations: declared })).configuration.declarations).toEqual({
      declared,
      accepted: { async_adcp_versions: ["3.2"] },
      selected_async_adcp_version: "3.2",
      exclusions: [
        { axis: "async_adcp_versions", value: "4.0", reason: expect.any(String) },
        { axis: "experimental_features", value: "unknown.feature", reason: expect.any(String) },
      ],
    });
  });

  it("rejects an active subscriber combined with unsupported algorithms, in either order", async () => {
    const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    const unsupportedAlgorithm = { declarations: { webhook_signing_algorithms: ["ecdsa-p256-sha256"] } };
    const activeConfiguration = { notification_configs: [receiver.buildSubscriber()] };
    const expectedOutcome = "UNSUPPORTED_FEATURE configuration.declarations.webhook_signing_algorithms";
    expect(getOutcome(await caller.sync({ ...unsupportedAlgorithm, ...activeConfiguration }))).toBe(expectedOutcome);
    expect(
      getOutcome(await caller.sync({ ...unsupportedAlgorithm, notification_configs: [buildInactiveSubscriber()] })),
    ).toBe("applied");
    expect(getOutcome(await caller.sync(activeConfiguration))).toBe(expectedOutcome);
    expect(getOutcome(await caller.sync({ declarations: {}, ...activeConfiguration }))).toBe("applied");
    expect(getOutcome(await caller.sync(unsupportedAlgorithm))).toBe(expectedOutcome);
  });
});

it.each([
  [{ event_types: ["account.status_changed"] }, "INVALID_REQUEST", "all_authorized_accounts"],
  [{ event_types: ["account.status_changed"], all_authorized_accounts: true }, "UNSUPPORTED_FEATURE", "event_types"],
  [{ event_types: ["final"], all_authorized_accounts: true }, "INVALID_REQUEST", "event_types[0]"],
])("caller_level_account_events: rejects %j", async (fields, code, field) => {
  expect(getOutcome(await defaultCaller.sync({ notification_configs: [buildInactiveSubscriber(fields)] }))).toBe(
    `${code} ${SUBSCRIBER_FIELD}.${field}`,
  );
});

it("account_authority: a grant makes a caller recognized, and erasing it unconfigured", async () => {
  const caller = await addCaller(registry);
  await registry.runAdmin("grant-feed", caller.name);
  const { kind, principal_id } = await caller.getPrincipal();
  expect(kind).toBe("recognized");
  expect(await caller.sync(buildDeclarations("a"))).toMatchObject({ principal_id });
  const { principals } = await registry.runAdmin("principals");
  expect(principals.filter(({ feed }) => feed === "granted")).toMatchObject([{ caller: caller.name, principal_id }]);
  await registry.runAdmin("erase-principal", caller.name);
  expect(await caller.getPrincipal()).toEqual({ kind: "unconfigured" });
});

it("publishes its key origin and JWKS URL for an HTTP public URL", async () => {
  const { identity } = await createCallerClient(registry.url).callTask("get_adcp_capabilities");
  const { agents } = await (await registry.get("/.well-known/brand.json")).json();
  expect(identity).toEqual({
    key_origins: { request_signing: registry.url, webhook_signing: registry.url },
  });
  expect(agents).toMatchObject([
    { url: `${registry.url}/adcp/mcp`, jwks_uri: `${registry.url}/.well-known/jwks.json` },
  ]);
});

it("secret_rejection: includes no secret in a reply, the log, the report or the admin output", async () => {
  const secret = "hunter2hunter2hunter2hunter2hunter2";
  const results = [
    await defaultCaller.sync({
      reporting_destinations: [buildDestination({ location: `s3://key:${secret}@reports/` })],
    }),
    await defaultCaller.sync({
      reporting_destinations: [buildDestination({ location: `s3://reports/?token=${secret}` })],
    }),
    await defaultCaller.sync({
      notification_configs: [buildInactiveSubscriber({ url: `https://me:${secret}@paused.example/` })],
    }),
    await defaultCaller.sync({
      notification_configs: [buildInactiveSubscriber({ authentication: { schemes: ["Bearer"], credentials: secret } })],
    }),
    await defaultCaller.sync({
      notification_configs: [buildInactiveSubscriber({ url: `https://absent.example/${secret}`, active: true })],
    }),
  ];
  expect(results.map(getOutcome)).toEqual([
    `INVALID_REQUEST ${DESTINATION_FIELD}.location`,
    `INVALID_REQUEST ${DESTINATION_FIELD}.location`,
    `INVALID_REQUEST ${SUBSCRIBER_FIELD}.url`,
    `UNSUPPORTED_FEATURE ${SUBSCRIBER_FIELD}.authentication`,
    `VALIDATION_ERROR ${SUBSCRIBER_FIELD}.url`,
  ]);
  await defaultCaller.sync({
    notification_configs: [buildInactiveSubscriber({ url: `https://paused.example/${secret}` })],
  });
  const output = JSON.stringify([
    results,
    registry.getLogs(),
    await registry.getReport(),
    await registry.runAdmin("principals"),
  ]);
  for (const value of [secret, defaultCaller.token, REGISTRY_S3_CREDENTIALS.secretAccessKey])
    expect(output).not.toContain(value);
});

it.each([
  [{}, "3.2-beta.10"],
  [{ adcp_version: "3.2-beta.10" }, "3.2-beta.10"],
  [{ adcp_version: "3.2-beta.5" }, "3.2-beta.5"],
  [{ adcp_version: "3.2" }, "3.2"],
  [{ adcp_version: "3.10" }, "3.2"],
  [{ adcp_major_version: 3 }, "3.2"],
])("serves the pin %j as %s, which the capabilities list", async (pin, expectedVersion) => {
  const reply = await createCallerClient(registry.url).callTask("get_adcp_capabilities", pin);
  expect(reply).toMatchObject({ status: "completed", adcp_version: expectedVersion });
  expect(reply.adcp.supported_versions).toContain(expectedVersion);
});

it.each([
  { adcp_version: "3.0" },
  { adcp_version: "3.1" },
  { adcp_version: "3.2-rc.1" },
  { adcp_version: "3.3-beta.1" },
  { adcp_version: "4.0" },
  { adcp_major_version: 2 },
  { adcp_version: "3.2", adcp_major_version: 4 },
])("returns VERSION_UNSUPPORTED for %j", async (pin) => {
  const { adcp_error } = await createCallerClient(registry.url).callTask("get_adcp_capabilities", pin);
  expect(adcp_error).toMatchObject({
    code: "VERSION_UNSUPPORTED",
    details: { supported_versions: ["3.2-beta.5", "3.2-beta.10", "3.2"] },
  });
});

it("rejects a request from another Origin with 403", async () => {
  const statuses = [];
  for (const origin of ["https://other.example", "null", registry.url]) {
    statuses.push((await postToolCall(registry.url, defaultCaller.token, "get_principal", {}, { origin })).status);
  }
  expect(statuses).toEqual([403, 403, 200]);
});
