import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, flagsOf, textOf } from '../support/pages.js';
import { REPO } from '../support/project.js';

const names = fs
  .readdirSync(path.join(REPO, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...names.map((name) => `docs/${name}`)];

const anchorsOf = (page: string) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links of %s lead somewhere, and its commands exist', (page) => {
  for (const [, file, anchor] of textOf(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
    const target = file ? path.join(path.dirname(page), file) : page;
    expect(fs.existsSync(path.join(REPO, target)), target).toBe(true);
    if (anchor) expect(anchorsOf(target), target).toContain(anchor);
  }
  const lines = [...blocksOf(page, 'sh'), ...blocksOf(page, 'yaml')].join('').replaceAll('\\\n', ' ');
  for (const [line, words] of lines.matchAll(/(?:npx |^)harness ([^#\n]*)/gm)) {
    const known = flagsOf(words.split(/\s+/));
    expect(known, line).toBeDefined();
    for (const [flag] of words.matchAll(/--[a-z-]+/g)) expect(known, line).toContain(flag);
  }
  if (page.startsWith('docs/')) expect(textOf('README.md')).toContain(`(${page})`);
});

test('the tutorial and the guides have under 8,000 words', () => {
  const pages = PAGES.filter((page) => /^docs\/(tutorial|guides)/.test(page));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap((page) => textOf(page).match(/\S+/g)).length).toBeLessThan(8000);
});
