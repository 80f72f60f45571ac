import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Tests that mock a module need their own module cache. The others share a worker's, which saves most imports. */
const MOCKING_TESTS = "test/**/*.mocked.test.ts";

const commonOptions = {
  setupFiles: ["test/support/seed.ts"],
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
};

/** Runs e2e, integration and unit files in that order, so that no long file starts while the other workers finish. */
class PathSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    // A worker is replaced whenever the project changes.
    return files.toSorted(
      (a, b) => b.project.name.localeCompare(a.project.name) || a.moduleId.localeCompare(b.moduleId),
    );
  }
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    // Workers are processes, because Node reads the test CA from NODE_EXTRA_CA_CERTS only at startup.
    pool: "forks",
    // Tests also wait for sockets and child processes, so one more worker than cores keeps the cores busy.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: PathSequencer },
    // Three tiers (see CONTRIBUTING.md) share a project, because each project compiles and imports the source anew.
    projects: [
      {
        test: {
          ...commonOptions,
          name: "fast",
          include: ["test/{unit,integration,e2e}/**/*.test.ts"],
          exclude: [MOCKING_TESTS],
          isolate: false,
        },
      },
      { test: { ...commonOptions, name: "slow", include: ["test/slow/**/*.test.ts"] } },
      { test: { ...commonOptions, name: "mocked", include: [MOCKING_TESTS] } },
    ],
  },
});
