export const buildDeclarations = (feature) => ({ declarations: { experimental_features: [feature] } });

export const buildInactiveSubscriber = (fields = {}) => ({
  subscriber_id: "main",
  url: "https://paused.example/hook",
  event_types: ["capabilities.changed"],
  active: false,
  ...fields,
});

export const buildDestination = (fields = {}) => ({
  pattern: "file_transfer",
  destination_id: "archive",
  active: true,
  provider: { domain: "object-store.example" },
  transport: "s3",
  location: "s3://reports/isto/",
  accepted_formats: ["jsonl"],
  accepted_verification_profiles: ["manifest_checksums"],
  ...fields,
});

export const buildWarehouseDestination = (fields = {}) =>
  buildDestination({
    pattern: "warehouse_materialization",
    destination_id: "analytics",
    transport: "postgresql",
    location: "analytics",
    accepted_formats: undefined,
    accepted_verification_profiles: ["native_commit", "canonical_digest"],
    ...fields,
  });
