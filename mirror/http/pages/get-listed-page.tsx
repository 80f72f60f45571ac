import exampleDescriptor from "../../../schemas/json/examples/holder-descriptor-cz.json" with { type: "json" };
import { limits, MINUTE } from "../../../schemas/rules/limits.ts";
import { DESCRIPTOR_PATH, SUBMIT_PATH } from "../../../schemas/rules/protocol.ts";
import type { RegistryServerConfig } from "../../config.ts";
import type { Page } from "./layout.tsx";
import { paths } from "./paths.ts";
import { SUBMIT_FORM_SCRIPT, SubmitForm } from "./submit-form.tsx";

const title = "Get listed";

export function buildGetListedPage({ mirror, termsUrl, publicUrl }: RegistryServerConfig): Page {
  if (mirror) return { title, content: <UpstreamReferral url={mirror.upstream.url} /> };
  const descriptor = { ...exampleDescriptor, registry: { listing: "requested", terms: termsUrl } };
  const content = (
    <>
      <p>Listing is free and needs no account. A file on your own host proves that the host is yours.</p>
      <h2>1. Publish a descriptor</h2>
      <p>
        Serve a file like this at <code>{DESCRIPTOR_PATH}</code>: over HTTPS, as JSON, with no redirect. By naming our{" "}
        <a href={paths.terms}>terms</a> in it you accept them. <code>isto init</code> writes it for you.
      </p>
      <pre>{JSON.stringify(descriptor, null, 2).replace(/\[\s+("[^"]+")\s+\]/g, "[$1]")}</pre>
      <h2>2. Submit your host</h2>
      <p>
        We read the descriptor and <a href={paths.checks}>check each server</a>, which can take up to a minute. One
        server must pass. A host that fails can be submitted again after {limits.resubmitIntervalMs / MINUTE} minutes,
        so try <code>isto check</code> first.
      </p>
      <SubmitForm input="" />
      <p class="muted small">
        From a script: POST <code>{'{"host": "www.example.com"}'}</code> to <code>{publicUrl + SUBMIT_PATH}</code>.
      </p>
      <h2>Changing or leaving</h2>
      <p>
        We read the descriptor again at every check, so a change needs no new submission. To leave, set{" "}
        <code>"listing": "withdrawn"</code>, or let the descriptor answer 410 Gone.
      </p>
    </>
  );
  return { title, content, script: SUBMIT_FORM_SCRIPT };
}

function UpstreamReferral({ url }: { url: string }) {
  const { origin, host } = new URL(url);
  return (
    <>
      <p>
        This is a mirror, and it takes no new hosts. Get listed at its upstream, <a href={origin}>{host}</a>; we then
        check your host ourselves, and list what we see.
      </p>
      <p>
        To leave, set <code>"listing": "withdrawn"</code> in your descriptor. We honour that at our next check, whatever
        upstream says.
      </p>
    </>
  );
}
