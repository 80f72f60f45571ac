import { createParser } from "eventsource-parser";
import { type Message, parseMessages } from "./messages.ts";

export interface EventStreamCallbacks {
  onMessage(message: Message): void;
  onEventId?(eventId: string): void;
  /** Receives the server's `retry` field: how long to wait before reconnecting. */
  onRetry?(delayMs: number): void;
}

/** Returns a function that consumes a server-sent event stream in chunks, which may be split at any byte. */
export function createEventStreamReader(callbacks: EventStreamCallbacks): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent({ id, event = "message", data }) {
      if (id !== undefined) callbacks.onEventId?.(id);
      if (event === "message") for (const message of parseMessages(data)) callbacks.onMessage(message);
    },
    onRetry: callbacks.onRetry,
  });
  let endsWithCarriageReturn = false;
  return (chunk) => {
    const text = decoder.decode(chunk, { stream: true });
    if (!text) return;
    // The parser buffers a trailing CR until the next byte, which may never arrive, so complete it to CRLF here.
    const unreadText = endsWithCarriageReturn && text.startsWith("\n") ? text.slice(1) : text;
    endsWithCarriageReturn = text.endsWith("\r");
    parser.feed(endsWithCarriageReturn ? `${unreadText}\n` : unreadText);
  };
}
