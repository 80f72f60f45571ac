import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import formats from "ajv-formats";
import { compile } from "json-schema-to-typescript";
import { glob } from "tinyglobby";

const SUFFIX = ".schema.json";

/** Compiles each `NAME.schema.json` into `generated/NAME.ts` beside it: its types, `schema` and `validate`. */
export async function compileSchemas(): Promise<void> {
  const paths = await glob(`{schemas,net,discovery,resolver,mirror,desktop}/**/*${SUFFIX}`, { absolute: true });
  const ajv = new Ajv2020({ allErrors: true, strict: false, code: { source: true, esm: true } });
  formats.default(ajv);
  const sources = await Promise.all(paths.map(async (path) => ({ path, text: await readFile(path, "utf8") })));
  for (const { path, text } of sources) ajv.addSchema(JSON.parse(text), encodeURI(path));
  for (const { path, text } of sources) {
    const outputDirectory = join(dirname(path), "generated");
    const validator = standalone.default(ajv, { check: encodeURI(path) });
    await mkdir(outputDirectory, { recursive: true });
    await writeFile(join(outputDirectory, `${basename(path, SUFFIX)}.ts`), await generateModule(path, text, validator));
  }
}

async function generateModule(path: string, text: string, validator: string): Promise<string> {
  const schema = JSON.parse(text);
  const types = await compile(JSON.parse(text), schema.title, {
    cwd: dirname(path),
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    bannerComment: "",
    format: false,
  });
  return `// @ts-nocheck
// Generated from ../${basename(path)}
${types}
export interface SchemaError { keyword: string; instancePath: string; params: Record<string, unknown>; message?: string }
${replaceRequireCalls(validator).replace("export const check", "const check")}
export const validate: { (data: unknown): data is ${schema.title}; errors?: SchemaError[] | null } = check;
export const schema: Record<string, unknown> = ${JSON.stringify(schema)};
`;
}

/** Ajv emits `require` calls even for ES module output. */
function replaceRequireCalls(code: string): string {
  const imports: string[] = [];
  const body = code.replace(/require\("([^"]+)"\)\.(\w+)/g, (_, module: string, name: string) => {
    const namespaceName = `runtime${imports.length}`;
    imports.push(`import * as ${namespaceName} from "${module}.js";`);
    return name === "default"
      ? `(${namespaceName}.default.default ?? ${namespaceName}.default)`
      : `${namespaceName}.${name}`;
  });
  return `${imports.join("\n")}\n${body}`;
}
