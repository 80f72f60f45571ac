/** The public reason for a removal (§6.3). The operator's `--reason` is never published. */
export const REMOVAL_CLASSES = ["fraud", "legal", "terms", "operator-request", "unspecified"] as const;

export type RemovalClass = (typeof REMOVAL_CLASSES)[number];
