import { defineChooserElement } from "./ui/chooser/chooser-element.tsx";

// The entry point of `isto-discovery/web`. It also loads in Node and in workers, where there are no custom elements.

export type { Answer, Prompt } from "../resolver/selection/prompt.ts";
export * from "../resolver/web.ts";
export type { AnswerEvent, ChooserElement } from "./ui/chooser/chooser-element.tsx";

if (typeof customElements !== "undefined") defineChooserElement();
