import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Markup, markup, type Content } from './markup.js';

/** The page has no script and makes no request, and the browser enforces that. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

export type Tone = 'good' | 'bad' | 'warn' | 'idle';

export function page(title: string, body: Content): string {
  const style = new Markup(readFileSync(createRequire(import.meta.url).resolve('#report-style'), 'utf8'));
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title><style>${style}</style></head>
    <body><main>${body}</main></body></html>`.source;
}

export function section(id: string, title: string, body: Content): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>${body}</section>`;
}

export function fold(summary: Content, body: Content, isOpen = false): Markup {
  return markup`<details${isOpen && markup` open`}><summary>${summary}</summary><div class="fold">${body}</div></details>`;
}

export function pre(text: Content): Content {
  return text ? markup`<pre>${text}</pre>` : undefined;
}

export function badge(tone: Tone, text: string): Markup {
  return markup`<span class="badge ${tone}">${text}</span>`;
}

export function list(items: Content[]): Content {
  return items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

/** Those without a value are left out. */
export function facts(values: Record<string, Content>, kind: 'tiles' | 'rows' = 'tiles'): Markup {
  const entries = Object.entries(values).filter(([, value]) => value || value === 0);
  return markup`<dl class="${kind}">${entries.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** A table that scrolls by itself, with the keyboard too, where the screen is too narrow. */
export function table(label: string, headings: Content[], rows: Markup[], kind = ''): Markup {
  return markup`<div class="scroll" role="region" aria-label="${label}" tabindex="0"><table class="${kind}">
    <thead><tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows}</tbody></table></div>`;
}

export function row([first, ...rest]: Content[]): Markup {
  return markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
}
