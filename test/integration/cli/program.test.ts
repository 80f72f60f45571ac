import { expect, it, vi } from "vitest";
import { createListOption } from "../../../cli/options.ts";
import { IstoCommand } from "../../../cli/program.ts";

function createCommand(action) {
  return new IstoCommand("isto")
    .addOption(createListOption("--registry <url>", ""))
    .option("--upstream <url>", "")
    .option("--reason <text>", "")
    .action(action);
}

it.each([
  ["--registry", ""],
  ["--upstream", " "],
])("rejects the empty value of %s instead of using its default", async (flag, value) => {
  const action = vi.fn();
  await expect(createCommand(action).parseAsync([flag, value], { from: "user" })).rejects.toThrow(
    `${flag} must not be empty.`,
  );
  expect(action).not.toHaveBeenCalled();
});

it("accepts an empty --reason", async () => {
  const action = vi.fn();
  await createCommand(action).parseAsync(["--reason", ""], { from: "user" });
  expect(action.mock.calls[0][0]).toEqual({ reason: "" });
});
