import type { Git } from './git.js';

/** In a run's history, apart from its own tags. */
const KEPT = 'refs/project-tags/';
const MAX_TAGS = 100;

/**
 * Puts the project's latest tags on the history's first commit, since builds take their version from `git describe`.
 * It prefers the newest annotated one. So the first of each series, which `--match` may ask for, is annotated in order.
 */
export async function keepTags(project: Git, head: string, history: Git, first: string): Promise<void> {
  const nearest = (await project(['describe', '--tags', '--abbrev=0', head]).catch(() => '')).trim();
  if (!nearest) return;
  const listing = ['for-each-ref', `--merged=${head}`, '--sort=-creatordate', `--count=${MAX_TAGS}`];
  const names = (await project([...listing, '--format=%(refname:strip=2)', 'refs/tags'])).split('\n').filter(Boolean);
  const firstCommit = (await history(['rev-parse', first])).trim();
  const nearestFirst = [...new Set([nearest, ...names])];
  const seriesOf = (name: string): string => name.replace(/\d+/g, '');
  const targets = new Map(names.map((name) => [name, firstCommit]));
  for (const [index, name] of nearestFirst.entries()) {
    if (name !== nearestFirst.find((each) => seriesOf(each) === seriesOf(name))) continue;
    const tagger = `vitest-harness <harness@localhost> ${nearestFirst.length - index} +0000`;
    const annotation = `object ${firstCommit}\ntype commit\ntag ${name}\ntagger ${tagger}\n\n`;
    targets.set(name, (await history(['mktag'], annotation)).trim());
  }
  await history(['update-ref', '--stdin'], [...targets].map(([name, id]) => `update ${KEPT}${name} ${id}\n`).join(''));
}

/** Gives a repository that has the history's objects the tags that were kept. */
export async function restoreTags(history: Git, repository: Git): Promise<void> {
  const format = '--format=update refs/tags/%(refname:strip=2) %(objectname)';
  const updates = await history(['for-each-ref', format, KEPT]);
  if (updates) await repository(['update-ref', '--stdin'], updates);
}
