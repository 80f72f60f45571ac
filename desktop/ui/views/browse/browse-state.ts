import { signal } from "@preact/signals";
import type { Delivery } from "../../../api/types.ts";
import { createSessionSignal } from "../../state/session-signal.ts";
import type { TaskState } from "../../state/use-task.ts";
import { EMPTY_DRAFT } from "../../wish-form/draft.ts";

// Module-level state survives a switch to another view, such as the one that an incoming prompt causes.

export const filters = createSessionSignal("filters", { country: "", category: "", language: "" });
export const draft = createSessionSignal("draft", EMPTY_DRAFT);
export const lastDeliveries = createSessionSignal<Delivery[]>("deliveries", []);
export const sendState = signal<TaskState>({ isRunning: false });
