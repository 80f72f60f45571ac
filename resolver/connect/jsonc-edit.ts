// `modify` in jsonc-parser reformats adjacent lines and drops the comments before a removed property.
// These functions use its syntax tree, and change only one property and its comma.
import { applyEdits, createScanner, type Edit, type Node, parseTree, stripComments } from "jsonc-parser";
import { detectLineEnding } from "./config-editor.ts";

/** As in `JSON.parse`, the last of several properties with the same name takes effect. */
export function findPropertyValue(object: Node, name: string): Node | undefined {
  return object.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
}

/** Sets a property of `object`, with the indentation and line ending of the surrounding text. */
export function setProperty(text: string, object: Node, name: string, value: unknown): string {
  const lineEnding = detectLineEnding(text);
  const indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formatValue = (indent: string): string =>
    JSON.stringify(value, null, indentUnit).replaceAll("\n", lineEnding + indent);
  const previous = findPropertyValue(object, name);
  if (previous) {
    return applyEdits(text, [
      createEdit(previous.offset, getEndOffset(previous), formatValue(getIndent(text, previous))),
    ]);
  }

  const lastProperty = object.children?.at(-1);
  const closingBraceOffset = getEndOffset(object) - 1;
  // Insert after any comment, because it describes the preceding property.
  const insertOffset = text.slice(0, closingBraceOffset).trimEnd().length;
  const outerIndent = getIndent(text, object);
  const hasLineBreakBefore = (offset: number): boolean => /[\r\n]/.test(text.slice(object.offset, offset));
  const indent =
    lastProperty && hasLineBreakBefore(lastProperty.offset) ? getIndent(text, lastProperty) : outerIndent + indentUnit;
  const hasTrailingComma = lastProperty !== undefined && findCommaAfter(text, lastProperty) !== undefined;
  const property = `${lineEnding}${indent}${JSON.stringify(name)}: ${formatValue(indent)}${hasTrailingComma ? "," : ""}`;
  const suffix = lastProperty || hasLineBreakBefore(closingBraceOffset) ? "" : lineEnding + outerIndent;
  return applyEdits(text, [
    ...(lastProperty && !hasTrailingComma
      ? [createEdit(getEndOffset(lastProperty), getEndOffset(lastProperty), ",")]
      : []),
    createEdit(insertOffset, insertOffset, property + suffix),
  ]);
}

/** Removes the property whose value is the node `value`. */
export function removeProperty(text: string, value: Node): string {
  const property = value.parent ?? value;
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const commaOffset = findCommaAfter(text, property) ?? (previous && findCommaAfter(text, previous));
  // Keep the preceding line break if it is the only one that terminates a line comment.
  const precedingText = text.slice(0, property.offset).trimEnd();
  const isLastOnLine = /^[ \t]*,?[ \t]*[\r\n]/.test(text.slice(getEndOffset(property)));
  const followsLineComment = !stripComments(`${precedingText}.`).endsWith(".");
  const start = isLastOnLine || !followsLineComment ? precedingText.length : property.offset;
  return applyEdits(text, [
    createEdit(start, getEndOffset(property), ""),
    ...(commaOffset === undefined ? [] : [createEdit(commaOffset, commaOffset + 1, "")]),
  ]);
}

export function removeTrailingCommas(text: string): string {
  function collectEdits({ type, children = [] }: Node): Edit[] {
    const lastChild = type === "property" ? undefined : children.at(-1);
    const offset = lastChild && findCommaAfter(text, lastChild);
    return [...children.flatMap(collectEdits), ...(offset === undefined ? [] : [createEdit(offset, offset + 1, "")])];
  }
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root ? applyEdits(text, collectEdits(root)) : text;
}

function getIndent(text: string, { offset }: Node): string {
  const lineStart = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? "";
}

function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function getEndOffset(node: Node): number {
  return node.offset + node.length;
}

function createEdit(start: number, end: number, content: string): Edit {
  return { offset: start, length: end - start, content };
}
