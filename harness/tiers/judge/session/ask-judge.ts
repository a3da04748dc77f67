import path from 'node:path';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, infrastructure, messageOf } from '../../../system/abort.js';
import { firstLines } from '../../../system/text.js';
import type { JudgeAnswer, JudgeAdapter } from '../../tier.js';
import type { AppUnderTest } from '../app-under-test.js';
import { MCP_NAME, serveTools } from '../../../system/mcp-server.js';
import { connectPlaywrightMcp } from '../tools/playwright-mcp.js';
import { JudgeSession, type Verdict } from './judge-session.js';
import { findPrintedVerdict, verdictsOf } from './printed-verdict.js';
import { acceptsPrintedVerdict, judgePrompt } from './prompt.js';

export interface JudgeResult {
  verdicts: Verdict[];
  calls: number;
  /** The run must end, but the verdicts that were paid for can be recorded first. */
  abort?: Abort;
}

/**
 * Asks the judge until each assertion has a verdict that counts. One is left out only if the budget or the server
 * ended. `known` has the failure of each assertion's recording.
 */
export async function askJudge(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
  known: Map<string, string>,
  onVerdict: (verdict: Verdict) => void,
): Promise<JudgeResult> {
  await checkBrowser(app);
  const requireSameTree = await guardTree(adapter);
  const notes = new Map(known);
  const [verdicts, unverified, missed] = [new Map<string, Verdict>(), new Set<string>(), new Set<string>()];
  let calls = 0;
  let abort: Abort | undefined;
  while (assertions.some(({ id }) => !verdicts.has(id)) && !abort && !app.server.ended.aborted) {
    const waiting = assertions.filter(({ id }) => !verdicts.has(id));
    const answer = await runSession(
      new JudgeSession(app, waiting, new Set(known.keys()), requireSameTree, onVerdict),
      adapter,
      notes,
    );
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
      if (!verdict) missed.add(id);
      else if (
        verdict.passed ||
        verdict.cannotVerify ||
        verdict.basis === 'verified' ||
        unverified.has(id) ||
        !answer.usedTools
      )
        verdicts.set(id, verdict);
      else {
        unverified.add(id);
        notes.set(id, `A first judge failed this, but with no verification that failed. It said: ${verdict.evidence}`);
      }
    }
  }
  return { verdicts: [...verdicts.values()], calls, abort };
}

/** Playwright MCP lists its tools even with no browser, so only a navigation shows that it works. */
async function checkBrowser(app: AppUnderTest): Promise<void> {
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

async function guardTree(adapter: JudgeAdapter): Promise<() => Promise<void>> {
  const before = await adapter.fingerprint();
  return async () => {
    const now = await adapter.fingerprint();
    const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
      (file) => before.get(file) !== now.get(file),
    );
    if (changed.length === 0) return;
    throw infrastructure(
      'The workspace changed while it was being judged, so the verdict is void.',
      'A judge may only read. If the app itself writes these files, have git ignore them.',
      firstLines(changed, 10),
    );
  };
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
  const prompt = judgePrompt(app.context, app.server.url, assertions, notes);
  const answer = await adapter.ask(prompt, { name: MCP_NAME, url: server.url }, app.server.url).finally(async () => {
    // Closing the page ends a call that is stuck on it; that call may also have opened another.
    await Promise.all([server.close(), session.close()]);
    await session.close();
  });
  if (session.abort) throw session.abort;
  await requireSameTree();
  if (!answer) return undefined;

  // A judge that has used our tools is held to them.
  const { usedTools } = session;
  const printed = !usedTools && acceptsPrintedVerdict(spec) && answer.finished && findPrintedVerdict(answer.printed);
  if (!printed) return { ...answer, usedTools, verdicts: session.verdicts };
  const verdicts = verdictsOf(printed, assertions, spec.contract?.assertions ?? [], startedAt);
  return { ...answer, usedTools, verdicts: new Map(verdicts.map((verdict) => [verdict.id, verdict])) };
}
