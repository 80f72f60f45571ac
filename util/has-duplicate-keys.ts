// A string, followed by a colon if it is an object key; or a brace.
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g;

/** Whether an object in `json`, which must be valid JSON, repeats a key. Parsers disagree on which value wins. */
export function hasDuplicateKeys(json: string): boolean {
  const openObjects: Set<string>[] = [];
  for (const [token, quotedKey, colon] of json.matchAll(JSON_TOKEN)) {
    if (token === "{") openObjects.push(new Set());
    else if (token === "}") openObjects.pop();
    else if (quotedKey && colon) {
      const keys = openObjects.at(-1);
      const key: string = JSON.parse(quotedKey);
      if (keys?.has(key)) return true;
      keys?.add(key);
    }
  }
  return false;
}
