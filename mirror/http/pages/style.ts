/** The style sheet of every page. It is inlined, and the CSP allows it by its hash. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f7f4; --card: #fff; --text: #1c2024; --muted: #59616a; --line: #dcded9; --input-border: #7d858d;
  --accent: #14599e; --success: #17683a; --warning: #7d5200; --error: #ad2420;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131619; --card: #1b1f23; --text: #e7e9eb; --muted: #a2abb4; --line: #31373d; --input-border: #78828c;
    --accent: #86bcf5; --success: #72d39a; --warning: #e9bd5c; --error: #ff9a92;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; min-height: 100vh; display: flex; flex-direction: column;
  background: var(--page); color: var(--text); font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere;
}
body > * { padding: 1rem max(1rem, 50% - 31rem); }
main { flex: 1; padding-block: 2rem 3rem; }
h1 { margin: 0 0 .5rem; font-size: clamp(1.45rem, 5vw, 2rem); line-height: 1.2; letter-spacing: -.01em; }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem; }
h3 { margin: 0 0 .25rem; font-size: 1rem; }
p { margin: 0 0 .75rem; max-width: 44rem; }
a { color: var(--accent); text-underline-offset: .15em; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre { font: .875em/1.5 ui-monospace, monospace; }
pre { font-size: .75rem; margin: 0 0 .75rem; max-width: 44rem; white-space: pre-wrap; }
blockquote { margin: 1rem 0; max-width: 44rem; font-size: 1.15rem; }
li { max-width: 44rem; margin-bottom: .4rem; }
.muted, footer, dt { color: var(--muted); }
.small, footer, dt, label { font-size: .875rem; }
time { white-space: nowrap; }
.multiline { white-space: pre-line; }

header { display: flex; flex-wrap: wrap; gap: .25rem 2rem; justify-content: space-between; align-items: baseline; }
header { background: var(--card); border-bottom: 1px solid var(--line); }
footer { border-top: 1px solid var(--line); }
footer p { margin: 0 0 .25rem; max-width: none; }
nav { display: flex; flex-wrap: wrap; gap: .25rem .8rem; align-items: baseline; }
nav a { padding-block: .25rem; }
header nav a { color: var(--muted); text-decoration: none; font-size: .875rem; }
header nav a:hover, header nav [aria-current] { color: var(--text); box-shadow: 0 2px var(--accent); }
.skip-link { position: absolute; top: -4rem; left: .5rem; padding: .5rem 1rem; background: var(--card); }
.skip-link:focus { top: .5rem; }
main:focus-visible { outline: none; }
nav.pagination { justify-content: center; gap: .25rem; margin-top: 1.25rem; }
.pagination a { min-width: 1.75rem; padding: .5rem .25rem; text-align: center; border-radius: .375rem; }
.pagination [aria-current] { background: var(--accent); color: var(--card); font-weight: 600; text-decoration: none; }
@media (max-width: 30rem) { .pagination [rel] { display: none; } }
.server-status + p { margin-top: .75rem; }
progress { width: 4rem; margin-right: .5rem; accent-color: var(--accent); }
.attribution { margin-top: 1.25rem; }

.card, pre, blockquote, .rows { background: var(--card); border: 1px solid var(--line); border-radius: .5rem; }
.card, pre, blockquote, .rows > li { padding: .875rem 1rem; }
.card { margin: .75rem 0; }
.card > :last-child, .rows > li > :last-child { margin-bottom: 0; }
.notice { border-left: 4px solid var(--severity); }
.rows { margin: 0; padding: 0; list-style: none; }
.rows > li { max-width: none; margin: 0; }
.rows > li + li { border-top: 1px solid var(--line); }
.rows h2 { margin: 0; font-size: 1rem; }
.rows p { margin-bottom: .25rem; }
.two-columns, .holder { display: grid; gap: .25rem 2rem; }
.two-columns { row-gap: 1.5rem; }
.space-between { display: flex; gap: .25rem 1rem; justify-content: space-between; align-items: baseline; }
.space-between:has(h2) { flex-wrap: wrap; }
.space-between + .space-between { margin-top: .25rem; }

.success { --severity: var(--success); } .warning { --severity: var(--warning); } .error { --severity: var(--error); } .neutral { --severity: var(--muted); }
.badge {
  flex: none; padding: .1rem .6rem; border-radius: 1rem; font-size: .8125rem; font-weight: 600; white-space: nowrap;
  color: var(--severity); background: color-mix(in srgb, var(--severity) 11%, var(--card));
}
.strip { display: flex; gap: 3px; align-items: end; height: 2rem; margin-bottom: .35rem; }
.strip span { flex: 1; height: 100%; border-radius: 2px; background: var(--severity); forced-color-adjust: none; }
.strip .warning { height: 66%; } .strip .error { height: 33%; } .strip .neutral { height: 3px; opacity: .5; }

dl, dd { margin: 0; }
dd + dt { margin-top: .5rem; }
.comparison dt { margin: 0; }
.difference { margin-top: .5rem; padding-left: .75rem; border-left: 2px solid var(--line); }
.difference p { margin: 0; }
.timeline { margin-bottom: .75rem; }
.timeline > li { position: relative; padding-left: 2rem; }
.timeline > li::before { content: ""; position: absolute; top: 1.35rem; left: .8rem; border: .3rem solid var(--severity); border-radius: 50%; }
.timeline .space-between { flex-wrap: wrap; row-gap: 0; margin-bottom: .25rem; }
.timeline h3 { margin: 0; }
.diff { display: grid; grid-template-columns: 4.5rem 1fr; gap: 0 .5rem; align-items: baseline; }
.diff dt { margin: 0; }
del { color: var(--muted); } ins { font-weight: 600; text-decoration: none; }

form { display: grid; grid-template-columns: 1fr 1fr; gap: .75rem; align-items: end; margin: 1.25rem 0; max-width: 44rem; }
form.filters { max-width: none; }
form > :first-child, form > label:last-of-type:nth-child(even), form > button { grid-column: 1 / -1; }
label { display: grid; gap: .2rem; font-weight: 600; }
input, select, button { width: 100%; min-width: 0; height: 2.6rem; padding: 0 .6rem; border-radius: .375rem; font: 1rem system-ui, sans-serif; }
input, select { border: 1px solid var(--input-border); background: var(--card); color: inherit; }
::placeholder { color: var(--muted); }
button { padding: 0 1.25rem; border: 1px solid var(--accent); background: var(--accent); color: var(--card); font-weight: 600; cursor: pointer; }

form.aside { display: block; flex: none; margin: 0; }
.aside button { background: none; color: var(--accent); }

@media (min-width: 30rem) {
  .comparison { display: grid; grid-template-columns: 1fr 1fr; grid-auto-flow: column; grid-template-rows: auto auto; gap: 0 1rem; }
  nav { column-gap: 1.25rem; }
  header nav a, pre { font-size: .9rem; }
  .definitions { display: grid; grid-template-columns: 7.5rem 1fr; gap: .35rem .75rem; align-items: baseline; }
  .definitions dt { margin: 0; }
}
@media (min-width: 48rem) {
  .two-columns, .holder { grid-template-columns: 1fr 1fr; }
  form { display: flex; }
  form > label { flex: 1; }
  form > label:first-child { flex: 1.7; }
  button { width: auto; flex: none; }
}
`;
