import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/agents/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    pool: "forks",
    fileParallelism: false,
    testTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 250 } },
  },
});
