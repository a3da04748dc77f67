import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { failed, notRun, type Attachment } from '../../model/check.js';
import type { Route } from '../../spec/schemas/smoke.js';
import { slug } from '../../system/text.js';
import { keepPicture } from '../evidence/picture.js';
import { allowedArtifacts } from '../provisions.js';
import type { TierContext } from '../tier.js';
import { routeId, wants, type Visit } from './checks.js';
import type { ServedApp, VisitAnswer } from './visit/order.js';

/** One pass over the routes of one tree. */
export interface Pass {
  id: string;
  app: ServedApp;
  context: TierContext;
}

interface Manner {
  isTraced: boolean;
  isAgain?: boolean;
  onQuiet?: () => void;
}

/** Visits a route, on a phone too if it asks for that, and keeps a failure's evidence. The signal may cut it short. */
export async function visitRoute(pass: Pass, route: Route, { isTraced, isAgain, onQuiet }: Manner): Promise<Visit> {
  const { id, app, context } = pass;
  const { smoke } = app;
  const name = `${smoke.routes.indexOf(route) + 1}-${slug(route.name)}`;
  const visit = async (onPhone: boolean): Promise<VisitAnswer | undefined> => {
    const folder = path.join(context.logs, 'routes', name, isAgain ? 'again' : '', onPhone ? 'phone' : '');
    const wantsTrace = isTraced && allowedArtifacts(context.wallet, smoke).traces;
    const traceFile = wantsTrace ? path.join(folder, 'trace.zip') : undefined;
    // An earlier pass may have used the same folder.
    if (traceFile) rmSync(traceFile, { force: true });
    const tellsWhenQuiet = onQuiet !== undefined;
    const order = { pass: id, app, route, onPhone, traceFile, tellsWhenQuiet };
    const answer = await context.warm.routes.visit(order, context, onQuiet);
    if (!answer?.outcomes.some(failed)) return answer;
    const attachments = keepEvidence(answer, folder, pass);
    if (traceFile && existsSync(traceFile)) attachments.push({ name: 'trace', path: traceFile });
    return { ...answer, outcomes: answer.outcomes.map((each) => (failed(each) ? { ...each, attachments } : each)) };
  };

  const desktop = await visit(false);
  if (!desktop) return { outcomes: [] };
  const unrendered: VisitAnswer = { outcomes: [notRun(routeId(route, 'phone'), `${route.path} did not render`)] };
  let phone: VisitAnswer | undefined;
  if (wants('phone', route, smoke)) phone = desktop.hasRendered ? await visit(true) : unrendered;
  return {
    outcomes: [...desktop.outcomes, ...(phone?.outcomes ?? [])],
    route: desktop.route && { ...desktop.route, picture: keepPicture(desktop.picture, context) },
    isTraced,
    hasWritten: desktop.hasWritten === true || phone?.hasWritten === true,
  };
}

function keepEvidence({ route, screenshot }: VisitAnswer, folder: string, { app, context }: Pass): Attachment[] {
  const keep = (name: string, extension: string, content: string | Buffer): Attachment => {
    const file = path.join(folder, name + extension);
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, content);
    return { name, path: file };
  };
  const kept: Attachment[] = [];
  if (app.smoke.artifacts.consoleErrors && route?.consoleErrors.length)
    kept.push(keep('console', '.log', context.redactor.redact(route.consoleErrors.join('\n'))));
  // A picture cannot be redacted.
  if (screenshot && !context.wallet?.isShownIn(screenshot.text))
    kept.push(keep('screenshot', '.png', Buffer.from(screenshot.image, 'base64')));
  return kept;
}
