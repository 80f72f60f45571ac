import type { RegistryServerConfig } from "../../config.ts";
import { OperatorContact, type Page } from "./layout.tsx";
import { paths } from "./paths.ts";

// Limited to what the specification requires and the software does, so that they commit an operator to nothing more.
const STANDARD_TERMS = [
  "Listing is free. A holder asks for it in the descriptor on its own host, and is responsible for what it declares there. A descriptor holds no personal data but the operator's contact, which should be a role address.",
  "The registry reads the descriptor and checks its servers regularly, and publishes what is declared and what it observed under CC BY 4.0. It gives no score, rank or preference to any holder. Listing is not certification.",
  'A failed check never removes an entry. A holder leaves by setting "listing": "withdrawn", by letting its descriptor answer 410 Gone, or by asking the operator of this registry.',
  "The operator may remove an entry that is unlawful, fraudulent or made to mislead people.",
  "The registry holds no data about buyers or their wishes, and stores nothing about who submits a host.",
];

export function buildTermsPage({ operator, termsUrl, publicUrl, mirror }: RegistryServerConfig): Page {
  const hasExternalTerms = !mirror && termsUrl.replace(/\/$/, "") !== publicUrl + paths.terms;
  const customParagraphs = operator.terms?.trim().split(/\s*\n\s*\n\s*/);
  const paragraphs = customParagraphs ?? (hasExternalTerms ? [] : STANDARD_TERMS);
  const content = (
    <>
      <p class="muted">
        This {mirror ? "mirror" : "registry"} is run by <OperatorContact {...operator} />.
      </p>
      {hasExternalTerms && (
        <p>
          To be listed here, a descriptor must name the terms at <a href={termsUrl}>{termsUrl}</a>.
        </p>
      )}
      {paragraphs.map((paragraph) => (
        <p key={paragraph} class="multiline">
          {paragraph}
        </p>
      ))}
    </>
  );
  return { title: "Terms", content };
}
