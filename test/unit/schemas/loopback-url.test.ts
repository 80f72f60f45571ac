import { expect, it } from "vitest";
import { parseSource } from "../../../discovery/registry/source.ts";
import { validateUrl } from "../../../net/http/url-policy.ts";

const urlValidators = [parseSource, (url) => validateUrl(url, "trusted", () => false)];

it.each(["localhost", "LOCALHOST.", "registry.localhost", "127.8.0.1", "127.1", "[0::1]", "[::ffff:127.0.0.1]"])(
  "a registry address and the HTTP client both allow plain HTTP to %s",
  (host) => {
    for (const validate of urlValidators) expect(() => validate(`http://${host}:8080/`)).not.toThrow();
  },
);

it.each(["localhost.example", "notlocalhost", "127.0.0.1.example", "192.0.2.1", "[::]", "[1::1]", "[::ffff:7f:1]"])(
  "a registry address and the HTTP client both refuse plain HTTP to %s",
  (host) => {
    for (const validate of urlValidators) expect(() => validate(`http://${host}:8080/`)).toThrow("loopback only");
  },
);
