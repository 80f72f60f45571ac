import { access, constants, mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { tryDecodeText } from "../../schemas/rules/json.ts";

export interface EditResult {
  kind: "changed" | "unchanged";
  file: string;
  /** The path of the previous content, if the file existed. */
  backup?: string;
}

interface EditOptions {
  /** Restricts the file to its owner, because the edit adds a secret. */
  isSecret?: boolean;
  /** Whether the app's parser accepts a UTF-8 byte-order mark. */
  acceptsBom: boolean;
}

const BOM = "\ufeff";
const OWNER_ONLY_MODE = 0o600;

/** Applies `transform` to another app's configuration file, and writes a backup first. */
export async function editConfigFile(
  file: string,
  transform: (text: string) => string,
  { isSecret, acceptsBom }: EditOptions,
): Promise<EditResult> {
  try {
    const { bytes, text } = await readConfigFile(file);
    const edited = transform(text);
    if (edited === text) return { kind: "unchanged", file };
    if (!bytes) {
      await mkdir(dirname(file), { recursive: true });
      // An atomic rename would replace a dangling symlink instead of creating its target.
      await writeFile(file, edited, { mode: OWNER_ONLY_MODE });
      return { kind: "changed", file };
    }
    // An atomic rename would also succeed on a read-only file.
    await access(file, constants.W_OK);
    const backup = `${file}.${new Date().toISOString().replace(/[-:.]/g, "")}.bak`;
    await writeFile(backup, bytes, { flag: "wx", mode: OWNER_ONLY_MODE, flush: true });
    const prefix = acceptsBom && bytes.toString("utf8", 0, 3) === BOM ? BOM : "";
    await writeFileAtomic(file, prefix + edited, { mode: isSecret ? OWNER_ONLY_MODE : (await stat(file)).mode });
    return { kind: "changed", file, backup };
  } catch (cause) {
    const kind = cause instanceof IstoError ? cause.kind : "unavailable";
    throw new IstoError(kind, `${file} was not modified: ${getErrorMessage(cause)}`, { cause });
  }
}

/** A missing file has empty `text` and no `bytes`. */
export async function readConfigFile(file: string): Promise<{ bytes?: Buffer; text: string }> {
  const bytes = await readFile(file).catch((error) =>
    getErrorCode(error) === "ENOENT" ? undefined : Promise.reject(error),
  );
  const text = bytes ? tryDecodeText(bytes) : "";
  if (text === undefined) throw new IstoError("input", "it is not valid UTF-8. Save it as UTF-8.");
  return { bytes, text };
}
