import type { Damage } from './damage.js';
import { damageInScript } from './in-script.js';

export const SCRIPT = /\.([cm]?[jt]s|[jt]sx)$/;
export const MARKUP = /\.(html?|vue|svelte|astro|ejs|erb|hbs|njk|jinja2?|twig)$/;
export const OTHER_CODE = /\.(py|rb|go|rs|php|java|kt|cs|swift|c|cpp|sh|sol|lua|pl|ex)$/;

const INLINE_SCRIPT = /(<script\b[^>]*>)([^]*?)<\/script>/gi;
const INLINE_HANDLER =
  /\s((?:on|@|v-on:|on:)(?:click|submit|change|input|key\w+)[\w.|]*)=("[^"]*"|'[^']*'|\{[^{}]*\})/gi;
const PAGE = /(?<=<body\b[^>]{0,500}>)[^]*(?=<\/body>)|(?<=^<template>)[^]*(?=^<\/template>)/im;
const PYTHON_FUNCTION = /^( *)(?:async )?def (\w+)\([^]*?\)[^:\n]*:[ \t]*\r?\n(?=\s*?^(\1[ \t]+)\S)/gm;

/** The ways to break one file, by its language. */
export function damageInFile(file: string, text: string, isUsed: (name: string) => boolean): Damage[] {
  if (SCRIPT.test(file)) return damageInScript(file, text, isUsed);
  if (MARKUP.test(file)) return inMarkup(text, isUsed);
  const functions = file.endsWith('.py') ? inPython(text, isUsed) : [];
  if (functions.length > 0 || text.trim() === '') return functions;
  // A script's first line, or a document's frontmatter, is kept: only what it says goes.
  const start = /^(#!.*\n|---\r?\n[^]*?\n---\r?\n)?/.exec(text)![0].length;
  return [{ kind: 'empty-file', effect: 'the file is empty', start, end: text.length, text: '' }];
}

function inMarkup(text: string, isUsed: (name: string) => boolean): Damage[] {
  const range = ({ index, 0: match }: RegExpExecArray): Pick<Damage, 'start' | 'end'> => ({
    start: index,
    end: index + match.length,
  });
  const page = PAGE.exec(text) ?? /^[^]+/.exec(text);
  const scripts = [...text.matchAll(INLINE_SCRIPT)].map(({ index, 1: tag = '', 2: code = '' }) => ({
    file: /lang=.ts/.test(tag) ? 'inline.ts' : 'inline.js',
    from: index + tag.length,
    to: index + tag.length + code.length,
  }));
  return [
    ...(page
      ? [{ kind: 'blank-page', effect: 'the page is blank', ...range(page), text: '<div></div>' } as const]
      : []),
    ...[...text.matchAll(INLINE_HANDLER)]
      .filter(({ index }) => !scripts.some(({ from, to }) => from <= index && index < to))
      .map((match): Damage => ({
        kind: 'drop-handler',
        effect: `the ${match[1]} handler is gone`,
        ...range(match),
        text: '',
      })),
    ...scripts.flatMap(({ file, from, to }) => damageInScript(file, text, isUsed, from, to)),
  ];
}

function inPython(text: string, isUsed: (name: string) => boolean): Damage[] {
  return [...text.matchAll(PYTHON_FUNCTION)].flatMap(({ index, 0: head, 2: name = '', 3: gap }): Damage[] => {
    const isDecorated = /^\s*@.*\r?\n$/m.test(text.slice(text.lastIndexOf('\n', index - 2) + 1, index));
    if (!isDecorated && !isUsed(name)) return [];
    const start = index + head.length;
    const [on, off] = ['==', '!='].map((sign) => `${gap}if __name__ ${sign} __name__:\n${gap}    return None\n`);
    return [{ kind: 'drop-function', effect: `${name} does nothing`, start, end: start, text: on!, harmless: off }];
  });
}
