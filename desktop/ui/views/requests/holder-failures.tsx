import type { HolderFailure } from "../../../api/actions.ts";
import { ErrorDetails } from "../../components/error-notice.tsx";

export function HolderFailures({
  failures,
  formatText,
}: {
  failures: HolderFailure[];
  formatText(host: string): string;
}) {
  return failures.map(({ host, error }) => (
    <div key={host} class="notice tone-warning" role="alert">
      <p>{formatText(host)}</p>
      <ErrorDetails error={error} />
    </div>
  ));
}
