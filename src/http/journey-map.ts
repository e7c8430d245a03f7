import { hash } from 'node:crypto';
import { Body, send } from './body.ts';
import { readBundle } from './bundle.ts';
import type { HttpRequest } from './http-request.ts';

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#6470d8"><path d="M6 17 12 6l6 11" fill="none" stroke="#6470d8" stroke-width="2"/><circle cx="12" cy="6" r="4"/><circle cx="6" cy="17" r="4"/><circle cx="18" cy="17" r="4" fill="#e8681c"/></svg>',
)}`;

const toHashSource = (content: string) => `'sha256-${hash('sha256', content, 'base64')}'`;

/** Inlines the script and styles, so that the page works under any path, with or without a trailing slash. */
async function renderPage(typePrefix: string) {
  const [script, styles] = await Promise.all([readBundle('main.js'), readBundle('main.css')]);
  const policy = [
    "default-src 'none'",
    `script-src ${toHashSource(script)}`,
    `style-src ${toHashSource(styles)}`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  return {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy.join('; '),
      'referrer-policy': 'no-referrer',
    },
    body: new Body(`<!doctype html>
<html lang="en" data-type-prefix="${typePrefix}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>evalgraph</title>
<link rel="icon" href="${ICON}">
<style>${styles}</style>
<script type="module">${script}</script>
<body><noscript>This page needs JavaScript. The same data is at /graphql.</noscript></body>
</html>`),
  };
}

/** The page contains no data, so it needs no token. It prompts for one when the API responds with HTTP 401. */
export function createJourneyMap(typePrefix: string) {
  let page: Awaited<ReturnType<typeof renderPage>> | undefined;
  return async (request: HttpRequest) => {
    page ??= await renderPage(typePrefix);
    await send(request, 200, page.headers, page.body);
  };
}
