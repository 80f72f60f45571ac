import { useLocale } from "../i18n/locale.ts";

/** Opens in the browser, without a referrer. */
export function ExternalLink(props: { href: string; class?: string; children: string }) {
  return (
    <a class={props.class} href={props.href} target="_blank" rel="noreferrer">
      {props.children}
      <span aria-hidden="true">{"\u00a0↗\ufe0e"}</span>
      <span class="visually-hidden"> {useLocale().t.newTab}</span>
    </a>
  );
}
