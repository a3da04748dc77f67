import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../browser/runner/job.js';
import { notRun, outcomeOf, type Defect, type Outcome } from '../../model/check.js';
import type { HttpRequest } from '../../spec/schemas/requests.js';
import { hasHiddenVisits } from '../../spec/spec.js';
import { usersWithLogin } from '../../spec/users.js';
import { placeholderUses } from '../../spec/variables.js';
import { messageOf } from '../../system/abort.js';
import { isSecret } from '../../system/secret-variables.js';
import { clip, plain } from '../../system/text.js';
import { PAUSE_MS } from '../evidence/server-output.js';
import { isLoginPath } from '../routes/redirects.js';
import type { TierContext } from '../tier.js';
import { RETRY_MS } from '../users/not-ready.js';
import { renewalWarning } from '../users/lender.js';
import type { Sessions } from '../users/sessions.js';
import type { Captures } from './captures.js';
import { getsCsrfToken, send, type Sender } from './client.js';
import { blamesCsrfToken, NAMES_CSRF } from './csrf-refusal.js';
import { requestId, titleOf, whyHeldBack } from './index.js';
import { MailWatch } from './mail-watch.js';
import { gradeReply, type Reply } from './reply.js';

const CSRF_ADVICE = `Keep this protection. The check sends the token from a usual cookie, meta tag, hidden field or reply of the app.
If the app gives it out in another way, the smoke file must capture it: say that you are blocked.`;

/** Sends the requests in order, with no browser. */
export async function sendRequests(
  app: App,
  sessions: Sessions,
  captures: Captures,
  context: TierContext,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const mailWatch = new MailWatch(context.services?.mailbox?.messages ?? []);
  // A login may send mail too.
  if (usersWithLogin(context.spec).length > 0) mailWatch.noteRequest(true);
  for (const request of context.spec.smoke!.requests ?? []) {
    if (context.signal.aborted) break;
    const id = requestId(request);
    const uses = placeholderUses(request, request.source).map(({ placeholder }) => placeholder);
    const heldBack = whyHeldBack(request.as, uses, app, captures);
    if (heldBack) {
      captures.lose(request, id);
      outcomes.push(notRun(id, heldBack));
      continue;
    }
    const user = request.as === undefined ? undefined : await sessions.of(request.as);
    const sender = { appUrl: app.url, captures, user, context };
    if (request.expect.mail) await mailWatch.begin(context.signal);
    const from = Date.now();
    const { defect: ofReply, warning } = await checkWithLiveSession(request, app, sender, mailWatch);
    const defect = ofReply ?? (await checkMail(request, mailWatch, sender));
    mailWatch.noteRequest(request.method !== 'GET' && (defect !== undefined || !request.expect.mail));
    if (defect) captures.lose(request, id);
    const period = { from, to: Date.now() };
    outcomes.push({ ...outcomeOf(id, defect, period.to - from), period, warning });
    if (defect ?? request.hidden) await sleep(PAUSE_MS);
  }
  return outcomes;
}

/** A request may expect what an ended session gets, so only one that fails is sent again. */
async function checkWithLiveSession(
  request: HttpRequest,
  app: App,
  sender: Sender,
  mailWatch: MailWatch,
): Promise<{ defect?: Defect; warning?: string }> {
  const { user, context } = sender;
  const hadEnded = user?.seemsEnded;
  let { defect, reply } = await check(request, sender);
  // A dev server's proxy answers so until the API behind it listens.
  while (defect && reply?.status === 502 && Date.now() < (app.startingUntil ?? 0)) {
    await sleep(RETRY_MS, undefined, { signal: context.signal });
    ({ defect, reply } = await check(request, sender));
  }
  if (!user) return { defect };
  const isRenewed =
    defect !== undefined && reply !== undefined && isTurnedAway(reply, app, user.seemsEnded) && (await user.renew());
  if (isRenewed) {
    mailWatch.noteRequest(true);
    if (request.expect.mail) await mailWatch.begin(context.signal);
    defect = (await check(request, sender)).defect ?? (await checkSessionLasts(request, app, sender));
  }
  user.isUsed = true;
  if (defect) return { defect };
  if (isRenewed) return { warning: renewalWarning(request.as!) };
  const isRefusedAsVisitor = hadEnded && [403, 404].includes(reply!.status);
  return isRefusedAsVisitor ? { warning: visitorWarning(request.as!) } : {};
}

/** A session that lasts for one request only is a fault, which a login before every request would hide. */
async function checkSessionLasts(request: HttpRequest, app: App, sender: Sender): Promise<Defect | undefined> {
  // A write cannot be repeated, and a read that drops the cookie is a logout.
  if (request.method !== 'GET' || sender.user!.seemsEnded) return undefined;
  const reply = await send(request, sender).catch(() => undefined);
  if (!reply || !isTurnedAway(reply, app, false)) return undefined;
  return { message: `${titleOf(request)} accepts a new session once, and then answers with status ${reply.status}.` };
}

function visitorWarning(user: string): string {
  return `An earlier request seems to have logged "${user}" out, so this refusal says nothing of that user's rights.`;
}

function isTurnedAway({ status, headers, url }: Reply, app: App, seemsEnded: boolean): boolean {
  const target = headers.location && URL.canParse(headers.location, url) ? new URL(headers.location, url).pathname : '';
  const loginPaths = app.loginForms?.map(({ path }) => path) ?? [];
  return status === 401 || (status === 403 && seemsEnded) || isLoginPath(target, loginPaths);
}

async function check(request: HttpRequest, sender: Sender): Promise<{ defect?: Defect; reply?: Reply }> {
  const { captures, context } = sender;
  const title = titleOf({ ...request, path: captures.inPath(request.path) });
  const reply = await send(request, sender).catch(messageOf);
  if (typeof reply === 'string') {
    const details = plain(reply)
      .split('\n')[0]!
      .replace(/^\w+\.fetch: /, '');
    return { defect: { message: `${title} got no answer.`, details } };
  }
  const body = (): string => `The body: ${clip(context.redactor.redact(reply.body), 1500) || '(empty)'}`;
  const isAboutCsrf = !getsCsrfToken(request) || NAMES_CSRF.test(JSON.stringify(request.expect));
  if (!isAboutCsrf && (await blamesCsrfToken(reply))) {
    const message = `${title} was refused for its CSRF token, with status ${reply.status}, so it has checked nothing.`;
    const detailsForAgent = `${body()}\n${CSRF_ADVICE}`;
    const details = `${body()}\nCapture the token and send it. If this refusal is what it checks, give it "csrf: false".`;
    return { reply, defect: { message, details, detailsForAgent } };
  }
  const graded = await gradeReply(reply, request, captures);
  if (typeof graded === 'string') return { reply, defect: { message: `${title} ${graded}.`, details: body() } };
  captures.keep(graded);
  for (const [name, value] of Object.entries(graded)) {
    const isCookie = Object.hasOwn(Object(request.capture![name]), 'cookie');
    if (typeof value === 'string' && (isCookie || NAMES_CSRF.test(name) || isSecret(name, value)))
      context.redactor.add([value]);
  }
  return { reply };
}

async function checkMail(request: HttpRequest, watch: MailWatch, sender: Sender): Promise<Defect | undefined> {
  const { mail } = request.expect;
  const { captures, context } = sender;
  if (!mail) return undefined;
  const [to, texts] = [captures.inText(mail.to), mail.contains.map((text) => captures.inText(text))];
  if (await watch.arrives(to, texts)) return undefined;
  const containing =
    texts.length > 0 ? ` that contains ${texts.map((text) => JSON.stringify(text)).join(' and ')}` : '';
  return {
    message: `${titleOf({ ...request, path: captures.inPath(request.path) })} sent no mail to ${to}${containing}.`,
    details: watch.describe(),
    // A hidden request's mail may arrive late.
    detailsForAgent: hasHiddenVisits(context.spec) ? '' : undefined,
  };
}
