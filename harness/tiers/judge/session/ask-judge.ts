import path from 'node:path';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, infrastructure, messageOf } from '../../../system/abort.js';
import type { JudgeAnswer, JudgeAdapter } from '../../tier.js';
import type { AppUnderTest } from '../app-under-test.js';
import { MCP_NAME, serveTools } from '../../../system/mcp-server.js';
import type { Flaw } from '../recordings/validate.js';
import type { Vetting } from '../recordings/vetting.js';
import { connectPlaywrightMcp } from '../tools/playwright-mcp.js';
import { asUnverifiable, type Verdict } from '../verdict.js';
import { AssertionSession } from './assertion-session.js';
import { JudgeSession } from './judge-session.js';
import type { Notebook } from './notebook.js';
import { findPrintedVerdict, verdictsOf } from './printed-verdict.js';
import { acceptsPrintedVerdict, judgePrompt } from './prompt.js';
import { saveScreenshot } from './screenshots.js';
import { guardTree } from './tree-guard.js';

export interface JudgeResult {
  verdicts: Verdict[];
  calls: number;
  /** The run must end, but the verdicts that were paid for can be recorded first. */
  abort?: Abort;
}

/**
 * Asks the judge until each assertion has a verdict that counts. One is left out only if the budget or the server
 * ended. `known` has what the judge is told of an assertion, by its id.
 */
export async function askJudge(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
  known: Map<string, string>,
  vetting: Vetting,
  notebook: Notebook,
): Promise<JudgeResult> {
  const requireSameTree = await guardTree(adapter);
  const notes = new Map(known);
  const [verdicts, doubted, missed] = [new Map<string, Verdict>(), new Set<string>(), new Set<string>()];
  let calls = 0;
  let abort: Abort | undefined;
  while (assertions.some(({ id }) => !verdicts.has(id)) && !abort && !app.server.ended.aborted) {
    const waiting = assertions.filter(({ id }) => !verdicts.has(id));
    const answer = await runSession(new JudgeSession(app, waiting, vetting, requireSameTree, notebook), adapter, notes);
    if (!answer) break;
    calls++;
    const missedTwice = waiting.filter(({ id }) => !answer.verdicts.has(id) && missed.has(id)).map(({ id }) => id);
    if (missedTwice.length > 0 && !app.server.ended.aborted) {
      const cause = `The judge gave no valid verdict on ${missedTwice.join(', ')}, though it was asked twice. It ${answer.summary}.`;
      const remedy = `Check that it can reach its MCP server. What it called is in ${app.context.logs}.`;
      abort = infrastructure(cause, remedy, answer.output);
    }
    for (const { id } of waiting) {
      const verdict = answer.verdicts.get(id);
      if (!verdict) {
        missed.add(id);
        continue;
      }
      // A judge that stopped before a pass was vetted has not been told what is wrong with it.
      const flaw = await vetting.flawOf(verdict);
      const doubt = doubtAbout(verdict, flaw, answer.usedTools);
      if (doubt && !doubted.has(id)) {
        doubted.add(id);
        notes.set(id, [doubt, known.get(id)].filter(Boolean).join('\n\n'));
      } else verdicts.set(id, flaw?.cannotFail ? asUnverifiable(verdict, flaw.reason) : verdict);
    }
  }
  return { verdicts: [...verdicts.values()], calls, abort };
}

/** What a second judge is told, if the verdict calls for one. */
function doubtAbout(verdict: Verdict, flaw: Flaw | undefined, usedTools: boolean): string | undefined {
  if (flaw?.cannotFail) return `A first judge's pass did not count: ${flaw.reason}. ${flaw.cannotFail}`;
  if (verdict.passed || verdict.cannotVerify || verdict.basis === 'verified' || !usedTools) return undefined;
  return `A first judge failed this, but with no verification that failed. It said: ${verdict.evidence}`;
}

/** Playwright MCP lists its tools even with no browser, so only a navigation shows that it works. */
export async function checkBrowser(app: AppUnderTest): Promise<void> {
  try {
    const { first: page } = await app.visit();
    const browser = await connectPlaywrightMcp(page, path.join(app.context.logs, 'judge'));
    const result = await browser.call('browser_navigate', { url: 'about:blank' });
    if (result.isError) throw new Error(JSON.stringify(result.content));
    // A dev server may write files as it serves its first page, which must not be held against the judge.
    await page.goto(app.server.url).catch(() => {});
    await browser.close();
    await page.context().close();
  } catch (error) {
    if (error instanceof Abort) throw error;
    throw infrastructure(
      "The judge's browser does not start.",
      'Reinstall the packages, and check HARNESS_CHROMIUM.',
      messageOf(error),
    );
  }
}

type SessionResult = JudgeAnswer & { verdicts: Map<string, Verdict>; usedTools: boolean };

async function runSession(
  session: JudgeSession,
  adapter: JudgeAdapter,
  notes: Map<string, string>,
): Promise<SessionResult | undefined> {
  const { app, assertions, requireSameTree } = session;
  const { spec } = app.context;
  const startedAt = new Date().toISOString();
  const server = await serveTools(
    session.tools.map(({ definition }) => definition),
    (name, args) => session.call(name, args),
  );
  const prompt = judgePrompt(app.context, app.server.url, assertions, notes, session.notebook);
  const answer = await adapter.ask(prompt, { name: MCP_NAME, url: server.url }, app.server.url).finally(async () => {
    // Closing the page ends a call that is stuck on it; that call may also have opened another.
    await Promise.all([server.close(), session.close()]);
    await session.close();
  });
  if (session.abort) throw session.abort;
  await requireSameTree('judge');
  if (!answer) return undefined;

  // A judge that has used our tools is held to them.
  const { usedTools } = session;
  const printed =
    !usedTools && acceptsPrintedVerdict(app.context) && answer.finished && findPrintedVerdict(answer.printed);
  const verdicts = printed
    ? await withPictures(verdictsOf(printed, assertions, spec.contract?.assertions ?? [], startedAt), session)
    : [...session.fallbacks.values(), ...session.verdicts.values()];
  return { ...answer, usedTools, verdicts: new Map(verdicts.map((verdict) => [verdict.id, verdict])) };
}

/** A person who is asked to approve a printed pass gets a picture of its route. */
async function withPictures(verdicts: Verdict[], { app, assertions }: JudgeSession): Promise<Verdict[]> {
  if (app.context.spec.semantic.requireEvidence === false) return verdicts;
  for (const verdict of verdicts.filter(({ passed }) => passed)) {
    const assertion = assertions.find(({ id }) => id === verdict.id)!;
    const visit = await AssertionSession.start(app, assertion);
    const route = assertion.route.startsWith('/') ? assertion.route : '/';
    await visit.run(`await page.goto(${visit.code.value(app.origin + route)}); await settled();`).catch(() => {});
    verdict.screenshot = await saveScreenshot(visit);
    await visit.close();
  }
  return verdicts;
}
