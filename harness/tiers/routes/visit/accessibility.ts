import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { z } from 'zod';
import type { Defect } from '../../../model/check.js';
import { count, firstLines, indent, oneLine } from '../../../system/text.js';
import type { ReusedPage } from './reused-page.js';

const WCAG_A_AND_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
const OPTIONS = { runOnly: WCAG_A_AND_AA, resultTypes: ['violations'], iframes: false };

const violationsSchema = z.array(
  z.object({
    id: z.string(),
    help: z.string(),
    nodes: z.array(z.object({ target: z.array(z.unknown()), html: z.string(), failureSummary: z.string().optional() })),
  }),
);

/** Runs axe on the page, in a world that shares no object with the app's code. */
export async function accessibilityDefect(reused: ReusedPage, path: string): Promise<Defect | undefined> {
  const axe = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
  const { frameTree } = await reused.devtools.send('Page.getFrameTree');
  const { executionContextId } = await reused.devtools.send('Page.createIsolatedWorld', {
    frameId: frameTree.frame.id,
  });
  // Text that is still fading in has too little contrast. An endless animation refuses to finish.
  const violations = violationsSchema.parse(
    await reused.evaluate(
      `${axe};
      for (const animation of document.getAnimations()) try { animation.finish(); } catch {}
      axe.run(document, ${JSON.stringify(OPTIONS)}).then(({ violations }) => violations);`,
      executionContextId,
    ),
  );
  if (violations.length === 0) return undefined;
  const details = violations.map(({ id, help, nodes }) => {
    const places = nodes.map(({ target, html }) => `${oneLine(target.flat().join(' '), 150)}  ${oneLine(html, 150)}`);
    return `${id}: ${help}\n${indent(`${firstLines(places, 5)}\n${oneLine(nodes[0]?.failureSummary ?? '', 400)}`, 2)}`;
  });
  return { message: `${path} breaks ${count(violations.length, 'accessibility rule')}.`, details: details.join('\n') };
}
