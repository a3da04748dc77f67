import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { APP_FILE, type App } from '../../browser/runner/job.js';
import {
  attachedJson,
  describeErrors,
  pictureSchema,
  type PlaywrightReport,
  type PlaywrightTest,
} from '../../browser/runner/report.js';
import { failed, holds, type Attachment } from '../../model/check.js';
import { outcomeSchema } from '../../model/outcome-schema.js';
import { routeResultSchema } from '../../model/results.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure } from '../../system/abort.js';
import { slug } from '../../system/text.js';
import { keepAttachment, keepPicture } from '../evidence/picture.js';
import type { TierContext } from '../tier.js';
import { distinctRoutes, visitLimitMs, visitTitle, wants, type Visit } from './checks.js';
import { failSharedRedirects } from './redirects.js';

const MAX_RUNS = 3;

const visitSchema = z.object({ outcomes: z.array(outcomeSchema), route: routeResultSchema.optional() });

/** The visits, in the smoke file's order. They end early, with what there is, when the signal fires. */
export async function visitRoutes(smoke: Smoke, app: App, context: TierContext): Promise<Visit[]> {
  const { warm, signal, redactor } = context;
  const all = distinctRoutes(smoke);
  const visits = new Map<Route, Visit[]>();
  // A route has no result only if the runner or its browser died, which is not the app's fault.
  for (let runs = 1, routes = all; routes.length > 0 && !signal.aborted; runs++) {
    const run = await warm.routes.take({ ...smoke, routes }, context);
    let report: PlaywrightReport;
    try {
      // The runner may have waited through the agent's turn, in which a clean-up removed its folder.
      if (!existsSync(run.scratch)) continue;
      writeFileAtomic.sync(path.join(run.scratch, APP_FILE), JSON.stringify({ ...app, smoke: { ...smoke, routes } }), {
        fsync: false,
      });
      report = await run.report(signal, 2 * routes.length * visitLimitMs(smoke));
      for (const [index, route] of routes.entries()) {
        const folder = path.join(context.logs, 'routes', `${all.indexOf(route) + 1}-${slug(route.name)}`);
        const results = (wants('phone', route, smoke) ? [false, true] : [false]).map((onPhone) => {
          const test = report.tests.find(({ title }) => title === visitTitle(index, onPhone));
          return test && visitOf(test, onPhone ? path.join(folder, 'phone') : folder, smoke, context);
        });
        // A worker that restarted between the two has forgotten that the page rendered.
        const isLost =
          results[0]?.outcomes.every(holds) && results[1]?.outcomes.some(({ status }) => status === 'not-run');
        if (!isLost && results.every((result) => result !== undefined)) visits.set(route, results);
      }
    } finally {
      await run.close();
    }
    routes = all.filter((route) => !visits.has(route));
    if (routes.length > 0 && runs === MAX_RUNS && !signal.aborted) {
      const errors = describeErrors([...report.errors, ...report.tests.flatMap((test) => test.errors)]);
      throw infrastructure(
        `Playwright or Chromium died again and again on ${routes[0]?.path}.`,
        'Check free memory.',
        redactor.redact(errors),
      );
    }
  }
  if (warm.routes.restarts) warm.routes.start(smoke, context);
  return failSharedRedirects(all.map((route) => [route, visits.get(route) ?? []]));
}

function visitOf(test: PlaywrightTest, folder: string, { artifacts }: Smoke, context: TierContext): Visit | undefined {
  const text = test.attachments.find(({ name }) => name === 'harness-visit')?.text;
  const visit = text ? visitSchema.parse(JSON.parse(text)) : undefined;
  if (visit?.route) visit.route.picture = keepPicture(attachedJson(test, 'picture', pictureSchema), context);
  if (!visit?.outcomes.some(failed)) return visit;
  mkdirSync(folder, { recursive: true });
  const inFolder = (name: string, extension: string): Attachment => ({
    name,
    path: path.join(folder, name + extension),
  });
  const attachments = [inFolder('screenshot', '.png'), inFolder('trace', '.zip')].filter((each) =>
    keepAttachment(test, each.name, each.path, context.wallet),
  );
  if (artifacts.consoleErrors && visit.route?.consoleErrors.length) {
    attachments.unshift(inFolder('console', '.log'));
    writeFileSync(attachments[0]!.path, context.redactor.redact(visit.route.consoleErrors.join('\n')));
  }
  return { ...visit, outcomes: visit.outcomes.map((each) => (failed(each) ? { ...each, attachments } : each)) };
}
