const MAX_DISPLAYED_COUNT = 99;

export function CountBadge({ count }: { count: number }) {
  if (count === 0) return null;
  return (
    <>
      {" "}
      <span class="count-badge">{count > MAX_DISPLAYED_COUNT ? `${MAX_DISPLAYED_COUNT}+` : count}</span>
    </>
  );
}
