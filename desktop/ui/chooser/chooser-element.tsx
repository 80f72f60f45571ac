import { render } from "preact";
import type { Answer, Prompt } from "../../../resolver/selection/prompt.ts";
import { chooserCss } from "../generated/chooser-css.ts";
import { createLocale, LocaleContext } from "../i18n/locale.ts";
import { Chooser } from "./chooser.tsx";
import { createSelectionState } from "./selection-state.ts";

const TAG_NAME = "isto-chooser";

/** `answer` is undefined if the person cancelled. */
export type AnswerEvent = CustomEvent<{ promptId: string; answer: Answer | undefined }>;

export interface ChooserElement extends HTMLElement {
  /** The prompt from `begin`. Each assignment allows one `answer` event; one with a new `id` clears the selection. */
  prompt: Prompt | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    "isto-chooser": ChooserElement;
  }
}

/** Registers `<isto-chooser>`. The class is declared in here because `HTMLElement` exists only in a browser. */
export function defineChooserElement(): void {
  if (customElements.get(TAG_NAME)) return;
  const styleSheet = new CSSStyleSheet();
  styleSheet.replaceSync(chooserCss);

  class IstoChooser extends HTMLElement implements ChooserElement {
    static observedAttributes = ["lang"];
    readonly #root = this.attachShadow({ mode: "open" });
    #prompt: Prompt | undefined;
    #state = createSelectionState();
    #statusText: string | undefined;

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [styleSheet];
      // A value assigned before the element was defined is an own property, which hides the accessor.
      this.#prompt = this.prompt;
      Reflect.deleteProperty(this, "prompt");
    }

    get prompt(): Prompt | undefined {
      return this.#prompt;
    }

    set prompt(prompt: Prompt | undefined) {
      if (prompt?.id !== this.#prompt?.id) this.#state = createSelectionState();
      this.#prompt = prompt;
      this.#statusText = undefined;
      this.#render();
    }

    connectedCallback(): void {
      this.#render();
    }

    disconnectedCallback(): void {
      render(null, this.#root);
    }

    attributeChangedCallback(): void {
      this.#render();
    }

    #render(): void {
      if (!this.isConnected) return;
      const prompt = this.#prompt;
      const locale = createLocale([this.closest("[lang]")?.getAttribute("lang") ?? "", ...navigator.languages]);

      const emitAnswer = (promptId: string, answer: Answer | undefined): void => {
        this.#statusText = answer ? locale.t.choose.answered : locale.t.outcome["cancelled-by-person"];
        this.#render();
        this.dispatchEvent(new CustomEvent("answer", { detail: { promptId, answer }, bubbles: true, composed: true }));
      };

      render(
        <LocaleContext.Provider value={locale}>
          <div lang={locale.language}>
            {prompt && !this.#statusText && (
              <Chooser
                key={prompt.id}
                prompt={prompt}
                state={this.#state}
                Heading="h2"
                onAnswer={(answer) => emitAnswer(prompt.id, answer)}
              />
            )}
            <p role="status">{this.#statusText}</p>
          </div>
        </LocaleContext.Provider>,
        this.#root,
      );
    }
  }

  customElements.define(TAG_NAME, IstoChooser);
}
