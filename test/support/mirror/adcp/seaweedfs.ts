import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";
import { serveOnLoopback } from "../../../../sandbox/loopback.ts";
import { createTempDirectory } from "../../cli.ts";
import { findProgram, findToolPath } from "../../prerequisites.ts";
import { REGISTRY_S3_CREDENTIALS } from "./mock-s3.ts";

export const weed = findToolPath("conda/bin/weed") ?? findProgram("weed");

const COMPONENTS = ["s3", "master", "volume", "filer"];

export const OWNER_S3_CREDENTIALS = { accessKeyId: "owner", secretAccessKey: "the-callers-own-secret" };

const ROLE_ARN = "arn:aws:iam::role/reports";
const buildPolicy = (statement) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const IAM_CONFIG = {
  sts: { tokenDuration: "1h", maxSessionLength: "12h", issuer: "test", signingKey: btoa("k".repeat(32)) },
  policy: { defaultEffect: "Deny", storeType: "memory" },
  policies: [
    {
      name: "reports",
      document: buildPolicy({ Action: ["s3:GetObject", "s3:PutObject"], Resource: ["arn:aws:s3:::reports/*"] }),
    },
  ],
  roles: [
    {
      roleName: "reports",
      roleArn: ROLE_ARN,
      attachedPolicies: ["reports"],
      trustPolicy: buildPolicy({ Principal: "*", Action: ["sts:AssumeRole"] }),
    },
  ],
};

/** A real S3 server. The registry's account may write to the bucket `reports`, and only read `read-only`. */
export async function startSeaweedFs() {
  const directory = createTempDirectory();
  const buildIdentity = ({ accessKeyId, secretAccessKey }, ...actions) => ({
    name: accessKeyId,
    credentials: [{ accessKey: accessKeyId, secretKey: secretAccessKey }],
    actions,
  });
  const identities = [
    buildIdentity(OWNER_S3_CREDENTIALS, "Admin"),
    buildIdentity(REGISTRY_S3_CREDENTIALS, "Read:reports", "Write:reports", "Read:read-only"),
  ];
  writeFileSync(join(directory, "s3.json"), JSON.stringify({ identities }));
  writeFileSync(join(directory, "iam.json"), JSON.stringify(IAM_CONFIG));

  const portFlags = COMPONENTS.flatMap((component) => [`${component}.port`, `${component}.port.grpc`]);
  const portReservations = await Promise.all(portFlags.map(() => serveOnLoopback(() => {})));
  await Promise.all(portReservations.map(({ close }) => close()));
  const settings = {
    ...Object.fromEntries(portFlags.map((name, index) => [name, new URL(portReservations[index].url).port])),
    ip: "127.0.0.1",
    dir: directory,
    s3: true,
    "s3.config": "s3.json",
    "s3.iam.config": "iam.json",
    "s3.port.iceberg": 0,
    "s3.localSocket": "s3.sock",
    "filer.localSocket": "filer.sock",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 16,
    "volume.max": 100,
    "volume.minFreeSpace": "1MiB",
    "volume.preStopSeconds": 0,
  };
  const flags = Object.entries(settings).map(([name, value]) => `-${name}=${value}`);
  const child = spawn(weed, ["server", ...flags], { cwd: directory, stdio: "ignore" });
  process.on("exit", () => child.kill("SIGKILL"));

  const { url } = portReservations[0];
  const owner = new AwsClient({ ...OWNER_S3_CREDENTIALS, service: "s3", region: "us-east-1", retries: 0 });
  async function sendRequest(path, init = {}) {
    const response = await owner.fetch(
      `${url}/${path.replace("s3://", "").split("/").map(encodeURIComponent).join("/")}${init.query ?? ""}`,
      init,
    );
    if (!response.ok) throw new Error(`S3 returned HTTP ${response.status} for ${path}`);
    return Buffer.from(await response.arrayBuffer());
  }
  const putObject = (path, body = undefined) => sendRequest(path, { method: "PUT", body });
  for (const bucket of ["reports", "read-only"])
    await vi.waitFor(() => putObject(bucket), { timeout: 50_000, interval: 200 });
  return {
    url,
    putObject,
    /** Issues temporary credentials that may read and write the bucket `reports`. */
    async assumeRole() {
      const body = new URLSearchParams({
        Action: "AssumeRole",
        Version: "2011-06-15",
        RoleArn: ROLE_ARN,
        RoleSessionName: "registry",
      });
      const headers = { "content-type": "application/x-www-form-urlencoded" };
      const response = await owner.fetch(`${url}/`, {
        method: "POST",
        headers,
        body: `${body}`,
        aws: { service: "sts" },
      });
      const xml = await response.text();
      if (!response.ok) throw new Error(`AssumeRole returned HTTP ${response.status}: ${xml}`);
      const readElement = (name) => xml.match(`<${name}>(.*?)</${name}>`)[1];
      return {
        accessKeyId: readElement("AccessKeyId"),
        secretAccessKey: readElement("SecretAccessKey"),
        sessionToken: readElement("SessionToken"),
      };
    },
    getObject: (path) => sendRequest(path),
    /** The object names under `location`, relative to it. */
    async listObjects(location) {
      const [, bucket, prefix] = location.match(/^s3:\/\/([^/]+)\/(.*)$/);
      const listing = await sendRequest(bucket, { query: `?list-type=2&prefix=${encodeURIComponent(prefix)}` });
      return [...listing.toString().matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) =>
        key.replaceAll("&amp;", "&").slice(prefix.length),
      );
    },
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "close");
      // No flag moves these sockets into the temporary directory.
      for (const component of COMPONENTS)
        rmSync(`/tmp/seaweedfs-${component}-grpc-${settings[`${component}.port.grpc`]}.sock`, { force: true });
    },
  };
}
