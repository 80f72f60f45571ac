import { afterAll, beforeAll } from "vitest";
import { defineWitnessTests } from "../../../support/mirror/witness-suite.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describeWith({ initdb }, "the witness on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  defineWitnessTests(testNetwork, async () => ({ database: await postgres.createDatabase() }));
});
