// The one HTML page, which holds the app and what it starts from.
import { createHash } from 'node:crypto';
import { APP_SCRIPT, APP_STYLE } from '../generated/board-app.js';
import { printable } from '../views/text.js';
import type { Boot } from './shapes.js';

/** JSON in which no text can hide or reorder what is around it, or end the element that holds it. */
export function toSafeJson(value: unknown): string {
  const safe = (_: string, each: unknown): unknown =>
    typeof each === 'string' ? printable(each.replaceAll('\r\n', '\n')) : each;
  return JSON.stringify(value, safe).replaceAll('<', '\\u003c');
}

/** Its content policy lets only our own style and script run, and lets only the live page call its server. */
export function documentOf(boot: Boot): string {
  const hash = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `style-src ${hash(APP_STYLE)}`,
    `script-src ${hash(APP_SCRIPT)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    ...(boot.kind === 'live' ? ["connect-src 'self'"] : []),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<title>Task board</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${APP_STYLE}</style>
</head>
<body>
<div id="app"></div>
<noscript><p class="empty">The board needs JavaScript. Without it, run <code>git handoff board</code>.</p></noscript>
<script type="application/json" id="boot">${toSafeJson(boot)}</script>
<script>${APP_SCRIPT}</script>
</body>
</html>
`;
}

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 22 22"><rect width="22" height="22" rx="6" fill="#4a50d3"/><path d="m6 7 4 4-4 4m6-8 4 4-4 4" fill="none" stroke="#fff" stroke-width="2"/></svg>';
