import { expect, it } from "vitest";
import { parseHostTable } from "../../../../cli/admin/parse-host-table.ts";

it.each([
  ["a header and an empty row", "Domain;Reason\r\na.example;false offers\r\n;\r\nhttps://B.example/x;\r\n"],
  ["a single column with a header", "Doména\na.example # reported twice\n*.b.example"],
  ["a title and a separator hint", 'sep=;\nBlock list 8.1.2027;\n\n"Added";"Host name"\n1;a.example\n2;b.example'],
  ["other domains in other columns", "Imitates,domain\nbank.example,a.example\nshop.example,b.example"],
  ["unquoted commas and hashes", "Note;Domain\nticket #4, bank.example;a.example\n;b.example"],
  ["a line break in a quoted cell", 'URL\tNote\na.example\t"imitates\nbank.example"\nb.example\t'],
  ["a header with unknown names", "Stránka;Dôvod\na.example;podvod\nb.example;podvod"],
  ["a type column and no header", "a.example,domain\nb.example,url"],
  ["comments and hosts-file lines", "# domain\n0.0.0.0 a.example # like, bank.example\r\n  .b.example\r"],
])("reads a block list with %s", (_name, text) => {
  expect(parseHostTable(text, "block")).toEqual({ hosts: ["a.example", "b.example"], skipped: [] });
});

it("does not import an operator name that looks like a domain", () => {
  expect(parseHostTable("Name,Host\nBazar.example,a.example", "import").hosts).toEqual(["a.example"]);
});

it.each([
  ["fraud example\na.example", /^line 1: "fraud example" is not/],
  ["fraud .example;note\na.example;note", /^line 1: /],
  ["Source;cert.example\nDomain;Note\na.example;", /^line 1: It is above the header/],
  ["Domain;Note\n;bank.example\na.example;", /^line 2: The host column is empty/],
  ["a.example\nphish.example,bank.example", /^line 2: Expected one domain/],
])("reports the unusable line of %j", (text, expectedMessage) => {
  expect(parseHostTable(text, "block")).toEqual({
    hosts: ["a.example"],
    skipped: [expect.stringMatching(expectedMessage)],
  });
});

it("rejects an unclosed quote, which would hide the remaining rows", () => {
  expect(() => parseHostTable('Domain,Note\na.example,"note\nb.example,', "block")).toThrow(/not valid CSV.*line 3/);
});
