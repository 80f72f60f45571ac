import { paths } from "./paths.ts";

/** Shows the progress message while the form's request is pending. `pageshow` resets it after Back. */
export const SUBMIT_FORM_SCRIPT = `
const progress = document.getElementById("progress");
addEventListener("submit", () => { progress.hidden = false; });
addEventListener("pageshow", () => { progress.hidden = true; });
`;

export function SubmitForm({ input }: { input: string }) {
  return (
    <>
      <form method="post" action={paths.getListed}>
        <label>
          Your host
          <input
            name="host"
            value={input}
            placeholder="www.example.com"
            inputMode="url"
            autocapitalize="none"
            required
          />
        </label>
        <button type="submit">Check and list</button>
      </form>
      <div role="status">
        <p id="progress" hidden>
          <progress aria-label="Checking" /> Checking your host. This can take up to a minute.
        </p>
      </div>
    </>
  );
}
