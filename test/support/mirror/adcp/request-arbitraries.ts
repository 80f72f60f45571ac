import fc from "fast-check";
import { buildDestination } from "./configuration-builders.ts";

const { location: _, accepted_formats: __, ...baseDestination } = buildDestination();

/** A valid request with every field that the schema defines. */
export const sampleRequest = {
  idempotency_key: "0123456789abcdef",
  expected_configuration_version: "1",
  expected_principal_kind: "operator",
  dry_run: false,
  adcp_version: "3.2-beta.5",
  adcp_major_version: 3,
  context: {},
  ext: {},
  configuration: {
    notification_configs: [
      { subscriber_id: "a", url: "https://a.example/", event_types: ["principal.changed"], active: true, ext: {} },
      {
        subscriber_id: "b",
        url: "https://b.example/",
        event_types: ["product.priced"],
        all_authorized_accounts: true,
        include_future_event_types: true,
        authentication: { schemes: ["Bearer"], credentials: "c".repeat(32) },
      },
    ],
    reporting_destinations: [
      buildDestination({ operator_id: "north" }),
      { ...baseDestination, pattern: "warehouse_materialization", location: "project.dataset" },
      {
        ...baseDestination,
        pattern: "dataset_share",
        access_mode: "open",
        recipient: { identity: "x", cloud: "aws", region: "eu" },
      },
    ],
    declarations: {
      async_adcp_versions: ["3.2"],
      webhook_signing_algorithms: ["ed25519"],
      experimental_features: ["a.b"],
    },
  },
};

const isContainer = (value) => typeof value === "object" && value !== null;

/** Every `[container, key]` inside a value. */
const listProperties = (value) =>
  isContainer(value) ? Object.keys(value).flatMap((key) => [[value, key], ...listProperties(value[key])]) : [];

/** An arbitrary of `sample` with one or two edits, mostly to the boundary of a constraint. */
export function mutateRequest(sample, schemas) {
  const relevantSchemas = schemas.filter(({ path }) =>
    /notification|destination\.|declarations\.|recipient|profile-set|auth-scheme|kind/.test(path),
  );
  const enumValues = listProperties(relevantSchemas).flatMap(([node, key]) => (key === "enum" ? node.enum : []));
  const fields = listProperties(sample)
    .map(([node, key]) => [key, node[key]])
    .filter(([key]) => Number.isNaN(Number(key)));
  const identityFields = ["agent_url", "buyer_agent_url", "principal_id", "connection_id", "unknown"].map((key) => [
    key,
    "x",
  ]);
  const lengths = [0, 1, 15, 16, 31, 32, 64, 65, 128, 129, 255, 256, 512, 513, 2048, 2049];
  const values = fc.oneof(
    fc.constantFrom(...enumValues, "file_transfer", "warehouse_materialization", "dataset_share"),
    fc.constantFrom(...lengths).map((length) => "a".repeat(length)),
    fc.string({ unit: fc.constantFrom(..."aZ013._-:/@?#% é"), maxLength: 6 }),
    fc.constantFrom(null, true, false, 0, 1, 1.5, 99, 100, {}, []),
  );
  const resizeArray = (list, length) =>
    Array.from({ length }, (_, index) => (typeof list[0] === "string" ? list[0] + index : list[0]));
  const edit = fc.oneof(
    { weight: 4, arbitrary: values.map((value) => (node, key) => (node[key] = structuredClone(value))) },
    fc.constant((node, key) => (Array.isArray(node) ? node.splice(key, 1) : delete node[key])),
    fc.constantFrom(...fields, ...identityFields).map(
      ([key, value]) =>
        (node) =>
          (node[key] = structuredClone(value)),
    ),
    fc.constantFrom(2, 8, 9, 16, 17, 32, 33, 64, 65).map((length) => (node, key) => {
      if (Array.isArray(node[key])) node[key] = resizeArray(node[key], length);
    }),
    fc.constant((node, key) => Array.isArray(node) && node.push(node[key])),
  );
  return fc.array(fc.tuple(fc.noBias(fc.nat()), edit), { minLength: 1, maxLength: 2 }).map((edits) => {
    const request = structuredClone(sample);
    for (const [propertyIndex, applyEdit] of edits) {
      const properties = listProperties(request);
      applyEdit(...properties[propertyIndex % properties.length]);
    }
    return JSON.parse(JSON.stringify(request));
  });
}
