import { buffer } from "node:stream/consumers";

export const REGISTRY_S3_CREDENTIALS = { accessKeyId: "registry", secretAccessKey: "the-operators-own-secret" };

export const buildS3Arguments = (endpoint) => [
  "--s3-endpoint",
  endpoint,
  "--s3-access-key-id",
  REGISTRY_S3_CREDENTIALS.accessKeyId,
  "--s3-secret-access-key",
  REGISTRY_S3_CREDENTIALS.secretAccessKey,
];

/** An in-memory S3 service. `putOverrides[bucket]` is `[status, code]` for an error, or a body to store instead. */
export async function serveMockS3(testNetwork) {
  const objects = new Map();
  const requests = [];
  const putOverrides = {};
  const endpoint = await testNetwork.serveHttp(async (request, response) => {
    const { method, url, headers } = request;
    const bucket = url.split("/")[1];
    requests.push({ method, url, headers });
    if (bucket === "hanging") return;
    if (method === "GET") return response.writeHead(objects.has(url) ? 200 : 404).end(objects.get(url));
    const body = putOverrides[bucket] ?? (await buffer(request));
    if (Array.isArray(body)) {
      const [status, code] = body;
      return response.writeHead(status).end(`<Error><Code>${code}</Code>${headers.authorization}</Error>`);
    }
    objects.set(url, body);
    response.end();
  });
  return {
    args: buildS3Arguments(endpoint),
    requests,
    putOverrides,
    countManifests: (bucket) =>
      [...objects.keys()].filter((url) => url.startsWith(`/${bucket}/`) && url.endsWith("/manifest.json")).length,
    /** Stores the proof that a sync's result asks for, encoded as Windows PowerShell would write it. */
    writeProof({ configuration }) {
      const { proof_object, proof_content } = configuration.reporting_destinations[0].issues[0].details;
      objects.set(proof_object.replace("s3:/", ""), Buffer.from(`\ufeff${proof_content}\r\n`, "utf16le"));
    },
  };
}
