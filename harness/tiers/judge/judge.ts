import path from 'node:path';
import type { Assertion } from '../../spec/schemas/contract.js';
import { Abort, infrastructure, messageOf } from '../../system/abort.js';
import { firstLines } from '../../system/text.js';
import type { JudgeDesk } from '../tier.js';
import { Hearing, type Finding } from './hearing.js';
import { MCP_NAME, serveTools } from './mcp-server.js';
import { connectPlaywrightMcp } from './playwright-mcp.js';
import { findingsOf, findPrintedVerdict } from './printed-verdict.js';
import { acceptsPrintedVerdict, judgePrompt } from './prompt.js';
import type { Stage } from './stage.js';

export interface Judged {
  findings: Finding[];
  calls: number;
  /** The run must end, but the verdicts that were paid for can be recorded first. */
  abort?: Abort;
}

/**
 * Asks the judge until each assertion has a verdict that can stand. One is left out only if the budget or the server
 * ended. `known` has the failure of each assertion's recording.
 */
export async function judge(
  stage: Stage,
  desk: JudgeDesk,
  assertions: Assertion[],
  known: Map<string, string>,
): Promise<Judged> {
  await probe(stage);
  const requireSameTree = await guardTree(desk);
  const notes = new Map(known);
  const [findings, doubted, silent] = [new Map<string, Finding>(), new Set<string>(), new Set<string>()];
  let calls = 0;
  let abort: Abort | undefined;
  for (
    let waiting = assertions;
    waiting.length > 0 && !abort && !stage.server.ended.aborted;
    waiting = waiting.filter(({ id }) => !findings.has(id))
  ) {
    const heard = await hear(new Hearing(stage, waiting, new Set(known.keys()), requireSameTree), desk, notes);
    if (!heard) break;
    calls++;
    const silentTwice = waiting.filter(({ id }) => !heard.findings.has(id) && silent.has(id)).map(({ id }) => id);
    if (silentTwice.length > 0 && !stage.server.ended.aborted) {
      const cause = `The judge gave no valid verdict on ${silentTwice.join(', ')}, though it was asked twice. It ${heard.summary}.`;
      abort = infrastructure(
        cause,
        `Check that it can reach its MCP server. What it called is in ${stage.context.logs}.`,
        heard.output,
      );
    }
    for (const { id } of waiting) {
      const finding = heard.findings.get(id);
      if (!finding) silent.add(id);
      else if (finding.passed || finding.basis === 'verified' || doubted.has(id) || !heard.usedTools)
        findings.set(id, finding);
      else {
        doubted.add(id);
        notes.set(id, `A first judge failed this, but with no verification that failed. It said: ${finding.evidence}`);
      }
    }
  }
  return { findings: [...findings.values()], calls, abort };
}

/** Playwright MCP lists its tools even with no browser, so only a navigation shows that it works. */
async function probe(stage: Stage): Promise<void> {
  try {
    const page = await stage.pageFor(stage.origin);
    const browser = await connectPlaywrightMcp(page, path.join(stage.context.logs, 'judge'));
    const result = await browser.call('browser_navigate', { url: 'about:blank' });
    if (result.isError) throw new Error(JSON.stringify(result.content));
    // A dev server may write files as it serves its first page, which must not be held against the judge.
    await page.goto(stage.server.url).catch(() => {});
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

async function guardTree(desk: JudgeDesk): Promise<() => Promise<void>> {
  const before = await desk.fingerprint();
  return async () => {
    const now = await desk.fingerprint();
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

interface Heard {
  findings: Map<string, Finding>;
  usedTools: boolean;
  summary: string;
  output: string;
}

async function hear(hearing: Hearing, desk: JudgeDesk, notes: Map<string, string>): Promise<Heard | undefined> {
  const { stage, assertions, requireSameTree } = hearing;
  const { spec } = stage.context;
  const startedAt = new Date().toISOString();
  const server = await serveTools(hearing.tools, (name, args) => hearing.call(name, args));
  const prompt = judgePrompt(stage.context, stage.server.url, assertions, notes);
  const answer = await desk.ask(prompt, { name: MCP_NAME, url: server.url }, stage.server.url).finally(async () => {
    // Closing the page ends a call that is stuck on it; that call may also have opened another.
    await Promise.all([server.close(), hearing.close()]);
    await hearing.close();
  });
  if (hearing.abort) throw hearing.abort;
  await requireSameTree();
  if (!answer) return undefined;

  // A judge that has used our tools is held to them.
  const printed =
    !hearing.attended && acceptsPrintedVerdict(spec) && answer.finished
      ? findPrintedVerdict(answer.printed)
      : undefined;
  const findings = printed
    ? findingsOf(printed, assertions, spec.contract?.assertions ?? [], startedAt)
    : [...hearing.findings.values()];
  return {
    ...answer,
    findings: new Map(findings.map((finding) => [finding.id, finding])),
    usedTools: hearing.attended,
  };
}
