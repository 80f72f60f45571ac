import { describe } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { testStoreContract } from "../../../support/resolver/storage/store-contract.ts";

describe("createMemoryStore", () => testStoreContract(createMemoryStore));
