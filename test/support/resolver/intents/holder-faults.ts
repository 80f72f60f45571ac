import { buildTextContent, interceptToolCalls } from "./sender-fixture.ts";

/** Each function makes a sample holder fail. `repairHolder` undoes it. */
export const HOLDER_FAULTS = {
  unresponsive(holder) {
    interceptToolCalls(holder, () => {});
  },
  down(holder) {
    holder.intercept = (_received, response) => response.destroy();
  },
  malformed(holder) {
    interceptToolCalls(holder, ({ reply }) => reply({ result: { content: buildTextContent("<html>?") } }));
  },
};

export function repairHolder(holder) {
  holder.intercept = undefined;
}

/** Makes `intent_list_matches` return the current content of `matches` for every wish. */
export function stubMatches(holder, matches, fields = {}) {
  interceptToolCalls(holder, ({ params, reply, respond }) => {
    if (params.name !== "intent_list_matches") return respond();
    return reply({ result: { content: [], structuredContent: { found: true, status: "active", matches, ...fields } } });
  });
}

/** The holder's own log, as `STATEMENT STATUS`. */
export const listHolderIntents = (holder) =>
  [...holder.intents.values()].map(({ statement, status }) => `${statement} ${status}`);
