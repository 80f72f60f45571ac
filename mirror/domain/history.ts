import { DAY, limits } from "../../schemas/rules/limits.ts";

const RESULT_MARKS = { passed: "+", failed: "-", mixed: "~", unchecked: "." } as const;

/** `mixed`: some checks or some servers passed, and others failed. */
export type DayResult = keyof typeof RESULT_MARKS;

/** One character per UTC day. The last character is for `day`, which counts from the Unix epoch. */
export interface History {
  day: number;
  marks: string;
}

export function toDayNumber(time: number): number {
  return Math.floor(time / DAY);
}

export function addCheckToHistory(history: History | undefined, result: DayResult, now: number): History | undefined {
  if (result === "unchecked") return history;
  const marks = getMarksThrough(history, toDayNumber(now));
  const mark = RESULT_MARKS[result];
  const todayMark = marks.endsWith(RESULT_MARKS.unchecked) || marks.endsWith(mark) ? mark : RESULT_MARKS.mixed;
  return { day: toDayNumber(now), marks: `${marks.slice(0, -1)}${todayMark}`.replace(/^\.+/, "") };
}

/** The last `limits.historyDays` days, oldest first, with dates as YYYY-MM-DD. */
export function getRecentDays(history: History | undefined, now: number): { date: string; result: DayResult }[] {
  const results = Object.keys(RESULT_MARKS) as DayResult[];
  return [...getMarksThrough(history, toDayNumber(now))].map((mark, index) => ({
    date: new Date(now - (limits.historyDays - 1 - index) * DAY).toISOString().slice(0, 10),
    result: results.find((result) => RESULT_MARKS[result] === mark) ?? "unchecked",
  }));
}

function getMarksThrough(history: History | undefined, day: number): string {
  const missingDayCount = Math.min(Math.max(day - (history?.day ?? day), 0), limits.historyDays);
  const marks = `${history?.marks ?? ""}${RESULT_MARKS.unchecked.repeat(missingDayCount)}`;
  return marks.padStart(limits.historyDays, RESULT_MARKS.unchecked).slice(-limits.historyDays);
}
