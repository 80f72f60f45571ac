import { useLayoutEffect, useRef } from "preact/hooks";

/** Takes the focus, so that a screen reader announces the view and keystrokes meant for another window do nothing. */
export function ViewTitle({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [children]);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}
