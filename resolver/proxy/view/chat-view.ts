import type { Tools } from "../../tools/types.ts";
import type { Resolver } from "../../types.ts";

/** `input` is unvalidated JSON from the view. */
export type ViewAction = (input: Record<string, unknown>, scope: { person?: string }) => Promise<unknown>;

export interface ViewActions {
  queries: Record<string, ViewAction>;
  /** Each call requires a token. */
  commands: Record<string, ViewAction>;
}

export interface ViewActionDependencies {
  resolver: Resolver;
  tools: Tools;
  /** Records that the view displays this prompt. Resolves to false if the person is asked elsewhere. */
  claimPrompt(promptId: string): Promise<boolean>;
}

/** Injected by the entry point, because resolver/ must not import desktop/. Each part is loaded on first use. */
export interface ChatView {
  loadHtml(): Promise<string>;
  loadActions(dependencies: ViewActionDependencies): Promise<ViewActions>;
}
