export const splitLines = (text) => text.trim().split("\n");
