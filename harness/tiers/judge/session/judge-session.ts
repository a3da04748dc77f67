import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { diagnose } from '../../../browser/diagnostics.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, messageOf } from '../../../system/abort.js';
import { clip, plain } from '../../../system/text.js';
import type { AppUnderTest } from '../app-under-test.js';
import { reproductionOf } from '../recordings/reproduction.js';
import type { Vetting } from '../recordings/vetting.js';
import { ToolError } from '../steps/code.js';
import { shownSteps } from '../steps/step-log.js';
import { onlyLooks } from '../steps/step.js';
import { BROWSER_TOOLS } from '../tools/browser-tools.js';
import { CONTEXT_TOOLS, userTool } from '../tools/context-tools.js';
import { FILE_TOOLS } from '../tools/file-tools.js';
import { MAIL_TOOLS } from '../tools/mail-tools.js';
import { pluginTools, SERVER_TOOLS } from '../tools/server-tools.js';
import { textResult, sessionTool, tool, type Tool, type ToolResult } from '../tools/tool.js';
import { VERIFY_TOOLS } from '../tools/verify-tools.js';
import { asUnverifiable, type Verdict } from '../verdict.js';
import { AssertionSession } from './assertion-session.js';
import { AppWroteFiles, type TreeGuard } from './tree-guard.js';

const MAX_RESULT_BYTES = 60_000;
/** A CLI may time out a tool's call after a minute. */
const MAX_VETTING_WAIT_MS = 35_000;
const MAX_TRIES = 3;

/** One call of the judge: its tools, and the verdicts that they accepted. */
export class JudgeSession {
  readonly verdicts = new Map<string, Verdict>();
  readonly tools: Tool[];
  /** Whether the judge has called any tool. */
  usedTools = false;
  /** What ended the session during a call. None of its verdicts then counts. */
  abort: Abort | AppWroteFiles | undefined;
  /** The passes that could not have failed, each as "cannot verify". The last stands if the judge gives no other. */
  readonly refused: Verdict[] = [];
  /** The verifications that failed before an assertion was started over. */
  readonly #abandoned = new Map<string, Verdict['verifications']>();
  #session: AssertionSession | undefined;

  constructor(
    readonly app: AppUnderTest,
    readonly assertions: Assertion[],
    private readonly vetting: Vetting,
    readonly requireSameTree: TreeGuard,
  ) {
    const id = z.string().describe("The assertion's id");
    const verdict = { id, passed: z.boolean(), evidence: z.string().trim().min(1).describe('What you did and saw') };
    const reason = z.string().trim().min(1).describe('What a person would need in order to check it');
    const users = Object.keys(app.context.spec.users ?? {});
    this.tools = [
      tool('start_assertion', 'Start on an assertion, or start it over, in a fresh browser.', { id }, (args) =>
        this.#start(args.id),
      ),
      ...BROWSER_TOOLS,
      ...CONTEXT_TOOLS,
      ...(users.length > 0 ? [userTool(users)] : []),
      ...FILE_TOOLS,
      ...(app.context.services?.mailbox ? MAIL_TOOLS : []),
      ...VERIFY_TOOLS,
      ...SERVER_TOOLS,
      ...pluginTools(app.context),
      sessionTool(
        'give_verdict',
        'End the current assertion with your verdict.',
        verdict,
        this.#giveVerdict.bind(this),
      ),
      tool('await_review', 'Wait while the harness tries your passes, if it has asked you to.', {}, () =>
        this.#review(),
      ),
      sessionTool(
        'cannot_verify',
        'End the current assertion because your tools cannot check it. This stops the run, for a person to decide.',
        { id, reason },
        (args, session) =>
          this.#giveVerdict({ id: args.id, passed: false, evidence: args.reason, cannotVerify: true }, session),
      ),
    ];
  }

  async call(name: string, args: unknown): Promise<ToolResult> {
    this.usedTools = true;
    const { redactor, logs } = this.app.context;
    const raw = await this.#dispatch(name, args).catch((error: unknown) => {
      if (error instanceof Abort || error instanceof AppWroteFiles) this.abort ??= error;
      return textResult(messageOf(error), true);
    });
    const content = raw.content.map((part) =>
      part.type === 'text' ? { ...part, text: clip(redactor.redact(plain(part.text)), MAX_RESULT_BYTES) } : part,
    );
    const answer = content.map((part) => (part.type === 'text' ? clip(part.text, 2000) : `[${part.type}]`)).join('\n');
    const at = new Date().toISOString();
    const entry = { formatVersion: 1, at, tool: name, args, isError: raw.isError ?? false, answer };
    mkdirSync(logs, { recursive: true });
    appendFileSync(path.join(logs, 'judge-calls.jsonl'), `${JSON.stringify(redactor.redactValues(entry))}\n`);
    return { content, isError: raw.isError };
  }

  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.close();
  }

  async #dispatch(name: string, args: unknown): Promise<ToolResult> {
    if (this.abort) throw new ToolError('The session was aborted. Stop.');
    const found = this.tools.find(({ definition }) => definition.name === name);
    if (!found) throw new ToolError(`There is no tool "${name}".`);
    if (this.#session?.hasOpenDialog && !['browser_handle_dialog', 'start_assertion'].includes(name)) {
      throw new ToolError('A dialog is open. Answer it with browser_handle_dialog first.');
    }
    // Before every call, so that a judge cannot edit the app, use it, and put the file back.
    await this.requireSameTree('judge');
    return found.call(args, this.#session).finally(() => this.requireSameTree('app'));
  }

  async #start(id: string): Promise<ToolResult> {
    const assertion = this.assertions.find((candidate) => candidate.id === id);
    if (!assertion || this.verdicts.has(id))
      throw new ToolError(`"${id}" is not waiting for a verdict. ${this.#remaining()}`);
    if (this.#session) {
      const { assertion: last, verifications } = this.#session;
      const failures = verifications.filter(({ held }) => !held);
      this.#abandoned.set(last.id, [...(this.#abandoned.get(last.id) ?? []), ...failures]);
    }
    await this.close();
    await this.vetting.idle;
    const { code } = (this.#session = await AssertionSession.start(this.app, assertion));
    return textResult(
      `${id}: ${assertion.statement}\n${assertion.as ? `You are logged in as ${assertion.as}. ` : ''}The browser is blank; navigate first.\nUnique value: ${code.unique}`,
    );
  }

  async #giveVerdict(
    args: Pick<Verdict, 'id' | 'passed' | 'evidence' | 'cannotVerify'>,
    session: AssertionSession,
  ): Promise<ToolResult> {
    const { id, passed, evidence, cannotVerify } = args;
    const { assertion, verifications, steps, startedAt, sawScreenshot } = session;
    if (id !== assertion.id) throw new ToolError(`The current assertion is ${assertion.id}.`);
    const hasFailed = verifications.some(({ held }) => !held);
    if (cannotVerify && hasFailed)
      throw new ToolError('A verification failed. Give that verdict, or start over if the verification was wrong.');
    if (passed && hasFailed) {
      throw new ToolError(
        'A verification failed, so this is no pass. If the verification itself was wrong, call start_assertion again.',
      );
    }
    if (passed && verifications.length === 0 && (!sawScreenshot || this.vetting.failedRecordings.has(id))) {
      throw new ToolError(
        'A pass needs a verify_ tool that held, or, only for what none of them can check, a screenshot.',
      );
    }
    const checks = steps.filter(({ kind }) => kind === 'verification');
    if (passed && checks.length > 0 && checks.every(({ isNegative }) => isNegative)) {
      throw new ToolError(
        'An error page would pass these checks too. Also verify something that the page should show.',
      );
    }
    if (!passed && !cannotVerify && verifications.length === 0 && !session.hasTried)
      throw new ToolError('A failure needs evidence too. Open the app first.');

    const isVerified = passed ? verifications.length > 0 : hasFailed;
    const shown = session.support.steps.all.filter(({ held }) => held || !passed);
    const verdict: Verdict = {
      id,
      by: 'judge',
      passed,
      basis: isVerified ? 'verified' : passed ? 'screenshot' : 'unverified',
      cannotVerify,
      onlyLooked: (passed && onlyLooks(steps)) || undefined,
      evidence: clip(evidence, 4000),
      verifications,
      abandoned: this.#abandoned.get(id) ?? [],
      startedAt,
      endedAt: new Date().toISOString(),
      screenshot: await session.screenshot(),
      diagnostics: passed ? undefined : await diagnose(session.support.observer, session.page),
      steps: shownSteps(shown, this.app.context),
      reproduction: session.failure && reproductionOf(assertion, session.failure, this.app.context),
      script: steps,
    };
    this.verdicts.set(id, verdict);
    await this.close();
    return this.#review();
  }

  /** Vets the passes so far, and takes back those that cannot fail. One whose replays leave traces waits for the end. */
  async #review(): Promise<ToolResult> {
    if (this.#session) throw new ToolError('Give your verdict first.');
    const isLast = this.#waiting().every((id) => this.refused.some((verdict) => verdict.id === id));
    const due = [...this.verdicts.values()].filter((verdict) => isLast || this.vetting.leavesNoTrace(verdict));
    const vetted = Promise.all(due.map((verdict) => this.vetting.flawOf(verdict)));
    const flaws = await Promise.race([vetted, sleep(MAX_VETTING_WAIT_MS, undefined, { ref: false })]);
    if (!flaws) return textResult('The harness is still trying your passes. Call await_review.');
    const refusals = due.flatMap((verdict, index) => {
      const { reason, cannotFail } = flaws[index] ?? {};
      return reason && cannotFail ? [this.#refuse(verdict, reason, cannotFail)] : [];
    });
    if (refusals.length === 0) return textResult(`Recorded. ${this.#remaining()}`);
    return textResult([...refusals, this.#remaining()].join('\n'), true);
  }

  #refuse(pass: Verdict, reason: string, advice: string): string {
    const verdict = asUnverifiable(pass, reason);
    const refusal = `Your pass of ${pass.id} does not count: ${reason}.`;
    this.refused.push(verdict);
    if (this.refused.filter(({ id }) => id === pass.id).length === MAX_TRIES) {
      this.verdicts.set(pass.id, verdict);
      return `${refusal} It goes to a person.`;
    }
    this.verdicts.delete(pass.id);
    return `${refusal} Call start_assertion for it again. ${advice}`;
  }

  #waiting(): string[] {
    return this.assertions.map(({ id }) => id).filter((id) => !this.verdicts.has(id));
  }

  #remaining(): string {
    const ids = this.#waiting();
    return ids.length > 0 ? `Still to judge: ${ids.join(', ')}.` : 'Every assertion has its verdict. Stop now.';
  }
}
