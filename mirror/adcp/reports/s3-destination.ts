import { randomUUID } from "node:crypto";
import { decodeText } from "../../../schemas/rules/json.ts";
import { DATA_LICENSE } from "../../../schemas/rules/protocol.ts";
import type { DestinationGeneration } from "../../domain/adcp/principal-record.ts";
import type { Snapshot } from "../../services/interfaces.ts";
import { getProofObjectName } from "../rules/destinations.ts";
import { FILE_FORMATS, type FileFormat } from "../rules/supported-features.ts";
import type { DestinationClient } from "./destination-client.ts";
import type { FeedFile } from "./feed-file.ts";
import type { S3PrefixClient } from "./s3-prefix-client.ts";

const MANIFEST_VERSION = 1;

// Destinations that receive the same snapshot share its files.
const fileCache = new WeakMap<Snapshot, Partial<Record<FileFormat, Promise<FeedFile>>>>();

/** proof_file_transfer: the caller writes a proof object, then the registry writes a probe object and reads it back. */
export function createS3Destination(
  s3: S3PrefixClient,
  { ref, configuration }: DestinationGeneration,
): DestinationClient {
  return {
    async hasProof() {
      const proof = await s3.getObject(getProofObjectName(ref));
      return proof !== "denied" && decodeText(proof).trim() === ref;
    },

    async runProbe() {
      const name = `${ref}/probe.txt`;
      const expected = Buffer.from(randomUUID());
      if ((await s3.putObject(name, expected, "text/plain")) === "denied") return "unwritable";
      const actual = await s3.getObject(name);
      if (actual === "denied") return "unwritable";
      return expected.equals(actual) ? "proven" : "probeMismatch";
    },

    async deliverSnapshot(snapshot, isAuthorized) {
      const formats = FILE_FORMATS.filter((format) => configuration.accepted_formats?.includes(format));
      const files = await Promise.all(formats.map((format) => getFeedFile(snapshot, format)));
      // The manifest is written last, so its presence marks a complete delivery.
      for (const { name, body, type } of [...files, buildManifest(snapshot, ref, files)]) {
        if (!(await isAuthorized())) return "withheld";
        if ((await s3.putObject(`${ref}/${snapshot.sequence}/${name}`, body, type)) === "denied") return "denied";
      }
      return "delivered";
    },
  };
}

function getFeedFile(snapshot: Snapshot, format: FileFormat): Promise<FeedFile> {
  const files = fileCache.get(snapshot) ?? {};
  fileCache.set(snapshot, files);
  // Most registries have no destination, so the Parquet and CSV libraries are loaded on demand.
  files[format] ??= import("./feed-file.ts").then(({ buildFeedFile }) => buildFeedFile(snapshot, format));
  return files[format];
}

function buildManifest({ sequence, generatedAt, attribution }: Snapshot, ref: string, files: FeedFile[]) {
  const manifest = {
    version: MANIFEST_VERSION,
    feed: "servers",
    destination_ref: ref,
    sequence,
    generated_at: generatedAt,
    license: DATA_LICENSE,
    attribution,
    files: files.map(({ name, body, rowCount, sha256 }) => ({ name, rows: rowCount, bytes: body.length, sha256 })),
  };
  return { name: "manifest.json", type: "application/json", body: Buffer.from(JSON.stringify(manifest, null, 2)) };
}
