import type { HostStatus } from "../../../schemas/json/generated/host-status.ts";
import type { ReportedProblem } from "../../../schemas/json/generated/submit-reply.ts";
import { limits, MINUTE } from "../../../schemas/rules/limits.ts";
import type { SubmissionResult } from "../../services/submissions/submission-service.ts";
import { Notice, ProblemSection, Time } from "./components.tsx";
import { HostStatusSummary } from "./host-status-summary.tsx";
import { HOST_STATE_LABELS } from "./labels.ts";
import type { Page } from "./layout.tsx";
import { getHostPath } from "./paths.ts";
import { SUBMIT_FORM_SCRIPT, SubmitForm } from "./submit-form.tsx";

const BAD_HOST_FIX = "Type your site's domain name, such as www.example.com.";

export function buildListedPage(status: HostStatus, { previousCheckAt }: SubmissionResult): Page {
  const content = (
    <>
      <p>
        <a href={getHostPath(status.host)}>{status.host}</a> is in the registry.
      </p>
      <PreviousCheckNotice checkedAt={previousCheckAt} />
      <HostStatusSummary status={status} />
    </>
  );
  return { title: HOST_STATE_LABELS[status.state].description, content };
}

/** `input` is the text that was typed into the form. */
export function buildRefusedPage(problems: ReportedProblem[], result: SubmissionResult, input: string): Page {
  const { status, retryAfterSeconds, previousCheckAt } = result;
  // The default fix for `bad-host` describes the JSON API.
  const formProblems = problems.map((problem) =>
    problem.code === "bad-host" ? { ...problem, fix: BAD_HOST_FIX } : problem,
  );
  const content = (
    <>
      <PreviousCheckNotice checkedAt={previousCheckAt} />
      <ProblemSection heading="What is in the way" problems={formProblems} severity="error" />
      {retryAfterSeconds && <p>You can submit it again in {formatWaitTime(retryAfterSeconds)}.</p>}
      <SubmitForm input={input} />
    </>
  );
  return { title: "Not listed", content, status, script: SUBMIT_FORM_SCRIPT };
}

function PreviousCheckNotice({ checkedAt }: { checkedAt: number | undefined }) {
  if (checkedAt === undefined) return null;
  return (
    <Notice severity="neutral">
      This is the result of the check at <Time at={checkedAt} />. We check a submitted host once in{" "}
      {limits.resubmitIntervalMs / MINUTE} minutes.
    </Notice>
  );
}

function formatWaitTime(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.ceil(minutes / 60)} hours`;
}
