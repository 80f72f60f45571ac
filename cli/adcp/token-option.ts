import { Option } from "@commander-js/extra-typings";
import { IstoError } from "../../schemas/rules/errors.ts";

export function createTokenOption<Usage extends string>(usage: Usage, description: string) {
  return new Option(usage, description).argParser((input) => {
    const token = input.trim().replace(/^Bearer +/i, "");
    if (/^[!-~]+$/.test(token)) return token;
    // Commander's InvalidArgumentError would print the secret.
    throw new IstoError("input", `${usage} must be one ASCII token without whitespace.`);
  });
}
