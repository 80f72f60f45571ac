/** RFC 9728 §3.1: the URL of the metadata for `resource`. */
export function getResourceMetadataUrl(resource: string): URL {
  return new URL(`/.well-known/oauth-protected-resource${new URL(resource).pathname}`, resource);
}

/** RFC 9728 §2: the document from which an MCP client discovers the issuer. */
export function buildResourceMetadata(resource: string, issuer: string): object {
  return { resource, authorization_servers: [issuer], bearer_methods_supported: ["header"] };
}
