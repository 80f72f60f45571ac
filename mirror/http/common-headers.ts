/** The headers of every public response. */
export const COMMON_HEADERS = {
  // §3: any web page may read the registry. No route uses cookies.
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "ETag, Age, Retry-After, Isto-Change-Sequence, Isto-Log-Key",
  "x-content-type-options": "nosniff",
};
