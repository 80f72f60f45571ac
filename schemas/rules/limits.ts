export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const KB = 1024;
export const MB = 1024 * KB;

/** All limits. A § marks one that the specification sets; the others are implementation choices. */
export const limits = {
  // Requests to holders
  requestTimeoutMs: 10 * SECOND, // §9.2
  descriptorBytes: 64 * KB, // §2.1
  serverReplyBytes: 256 * KB, // §9.2
  serversPerDescriptor: 16,
  toolPages: 20,
  streamResumptions: 100,
  requestStateRounds: 10,
  hostCheckTimeoutMs: 60 * SECOND,
  toolCallTimeoutMs: 40 * SECOND,
  jsonDepth: 64,

  // Untrusted text, in characters
  nameLength: 200,
  urlLength: 2000,
  toolNameLength: 128,
  holderTextLength: 2000,

  // Registry
  registryEntries: 50_000,
  registryBytes: 64 * MB,
  registryFetchTimeoutMs: 60 * SECOND,
  jsonContainers: 2_000_000,
  jsonFields: 4_000_000,
  publishedTools: 32,
  requestBodyBytes: 1 * MB,

  // Submissions
  resubmitIntervalMs: 10 * MINUTE, // §9.3
  newHostsPerDay: 300, // §9.3
  failuresPerClientPerDay: 30,
  unresolvedNamesPerClientPerHour: 30,
  /** An IPv6 /48 may use this multiple of the per-client limits, which apply to a /64. */
  ipv6SiteLimitFactor: 2,
  failuresPerDomainPerDay: 20,
  listingsPerDomainPerDay: 20,

  // Check scheduling
  concurrentChecks: 64,
  openChecks: 256,
  slowCheckMs: 3 * SECOND,
  checksPerDomain: 4,
  retryDelaysMs: [5 * MINUTE, 30 * MINUTE],
  historyDays: 30,
  firstSweepDomainMs: 2 * MINUTE,
  mcpRegistryPerMinute: 180,

  // Mirror report
  mirrorHosts: 100_000,
  differenceLength: 400,

  // Snapshots
  signatureTtlMs: DAY,
  cosignatureTtlMs: DAY,
  signatureRenewalMs: 50 * MINUTE,
  maxClockSkewMs: DAY,
  idlePublishIntervalMs: 15 * MINUTE,
  replacedSnapshotRetentionMs: 10 * MINUTE,
  replacedSnapshotBytes: 64 * MB,

  // Agents
  cacheTtlMs: DAY, // §7.3
  missRefreshMs: 10 * MINUTE,
  staleCheckMs: 2 * DAY,
  promptTtlMs: 15 * MINUTE,
  toolResponseTimeoutMs: 23 * SECOND,
  deduplicationWindowMs: DAY,

  // AdCP
  brandJsonBytes: 256 * KB,
  signatureWindowMs: 300 * SECOND,
  signatureSkewMs: 60 * SECOND,
  keyRefetchMs: 30 * SECOND,
  keySetBytes: 64 * KB,
  keyRefreshIntervalMs: 5 * MINUTE,
  keyStaleMs: 20 * MINUTE,
  noncesPerAgent: 10_000,
  idempotencyTtlMs: DAY,
  idempotencyKeysPerMinute: 600,
  replyBytesPerDay: 32 * MB,
  webhookRetryWindowMs: DAY,
  webhookReplyBytes: 16 * KB,
  concurrentWebhooks: 2048,
  idempotencyKeyRetentionMs: 7 * DAY,
  challengingSyncsPerDay: 1000,
  subscriberExtBytes: 4 * KB,
  s3PrefixLength: 800,
  s3RequestTimeoutMs: MINUTE,
  concurrentReports: 8,
  adcpListItems: 100,
  adcpTextLength: 4096,
} as const;
