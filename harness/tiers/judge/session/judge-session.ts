import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, messageOf } from '../../../system/abort.js';
import { clip, plain } from '../../../system/text.js';
import type { AppUnderTest } from '../app-under-test.js';
import type { Vetting } from '../recordings/vetting.js';
import { ToolError } from '../steps/code.js';
import { judgeTools } from '../tools/judge-tools.js';
import { callsOf, stepTools, type StepList } from '../tools/step-list.js';
import { textResult, type Tool, type ToolResult } from '../tools/tool.js';
import { asUnverifiable, type Verdict } from '../verdict.js';
import { AssertionSession } from './assertion-session.js';
import { confirmFinding, isInBrief, wordsOf, type FindingClaim } from './findings.js';
import type { Notebook } from './notebook.js';
import { picturePages } from './page-pictures.js';
import { runAlone, runSteps } from './run-steps.js';
import { AppWroteFiles, type TreeGuard } from './tree-guard.js';
import { lackOfEvidence, missingStep, verdictOf, type Claim } from './verdict-rules.js';

const MAX_RESULT_BYTES = 60_000;
/** A CLI may time out a tool's call after a minute. */
const MAX_VETTING_WAIT_MS = 35_000;
const MAX_TRIES = 3;

/** One call of the judge: its tools, and the verdicts that they accepted. */
export class JudgeSession {
  readonly verdicts = new Map<string, Verdict>();
  /** Each stands if the judge gives no other: a refused pass as "cannot verify", or a failure that it reopened. */
  readonly fallbacks = new Map<string, Verdict>();
  readonly stepTools: Tool[];
  readonly tools: Tool[];
  /** Whether the judge has called any tool. */
  usedTools = false;
  /** What ended the session during a call. None of its verdicts then counts. */
  abort: Abort | AppWroteFiles | undefined;
  /** The id of each pass that could not have failed. */
  readonly #refused: string[] = [];
  /** The verifications that failed before an assertion was started over. */
  readonly #abandoned = new Map<string, Verdict['verifications']>();
  readonly #reopened = new Map<string, Verdict['reopened']>();
  #session: AssertionSession | undefined;
  /** The assertion that a call is counted for. */
  #lastId: string;

  constructor(
    readonly app: AppUnderTest,
    readonly assertions: Assertion[],
    private readonly vetting: Vetting,
    readonly requireSameTree: TreeGuard,
    readonly notebook: Notebook,
  ) {
    this.#lastId = assertions[0]!.id;
    this.stepTools = stepTools(app.context);
    this.tools = judgeTools(this);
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
    const texts = content.flatMap((part) => (part.type === 'text' ? part.text : []));
    const bytes = Buffer.byteLength(JSON.stringify(args ?? {}) + texts.join(''));
    this.notebook.countCall(this.#lastId, bytes, content.length - texts.length);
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
    const session = this.#session;
    const tool = [...this.tools, ...this.stepTools].find(({ definition }) => definition.name === name);
    if (!tool) throw new ToolError(`There is no tool "${name}".`);
    // Before every call, so that a judge cannot edit the app, use it, and put the file back.
    await this.requireSameTree('judge');
    const isStep = session && this.stepTools.includes(tool);
    const result = isStep ? runAlone(session, { tool, args: args ?? {} }) : tool.call(args, session);
    return result.finally(() => this.requireSameTree('app'));
  }

  async start(id: string, steps: StepList = []): Promise<ToolResult> {
    const assertion = this.#assertion(id);
    if (this.#triesOf(id) === MAX_TRIES) throw new ToolError(`${id} has gone to a person. ${this.#remaining()}`);
    this.#lastId = id;
    const calls = callsOf(steps, this.stepTools);
    if (this.#session) this.#abandon(this.#session.assertion.id, this.#session.verifications);
    this.#reopen(id);
    const session = await this.#open(assertion);
    const user = assertion.as ? `You are logged in as ${assertion.as}. ` : '';
    const opening = `${id}: ${assertion.statement}\n${user}Unique value: ${session.code.unique}`;
    if (calls.length === 0) return textResult(`${opening}\nThe browser is blank; navigate first.`);
    const { content, isError } = await runSteps(session, calls);
    return { content: [...content, ...textResult(opening).content], isError };
  }

  runList(steps: StepList, session: AssertionSession): Promise<ToolResult> {
    session.isListUnfinished = true;
    return runSteps(session, callsOf(steps, this.stepTools));
  }

  async giveVerdict(claim: Claim, session: AssertionSession): Promise<ToolResult> {
    const { id } = session.assertion;
    if (claim.id !== id) throw new ToolError(`The current assertion is ${id}.`);
    if (session.dialog) throw new ToolError('A dialog is open. Answer it with browser_handle_dialog first.');
    const lack = lackOfEvidence(claim, session, this.vetting.failedRecordings.has(id));
    if (lack) throw new ToolError(lack);
    const history = { abandoned: this.#abandoned.get(id) ?? [], reopened: this.#reopened.get(id) };
    const verdict = { ...(await verdictOf(claim, session)), ...history };
    const missing = claim.passed ? missingStep(claim, session) : undefined;
    if (missing) {
      this.fallbacks.set(id, asUnverifiable(verdict, missing.reason));
      throw new ToolError(`This is no pass yet: ${missing.reason}. ${missing.advice}`);
    }
    this.verdicts.set(id, verdict);
    const deadline = performance.now() + MAX_VETTING_WAIT_MS;
    const pictures = await picturePages(session, this.notebook.pictured);
    await this.close();
    const { content, isError } = await this.review(deadline - performance.now());
    return { content: [...content, ...pictures], isError };
  }

  async reportFinding({ id, summary, quote, crash }: FindingClaim, steps?: StepList): Promise<ToolResult> {
    const assertion = this.#assertion(id);
    const { findings } = this.notebook;
    const isSame = (one = '', other = ''): boolean => one !== '' && wordsOf(one) === wordsOf(other);
    if (
      findings.some((each) => isSame(quote, each.quote) || (isSame(summary, each.summary) && (each.blocks || !steps)))
    )
      return textResult(`That is reported already. ${this.#remaining()}`);
    if (quote && !isInBrief(quote, this.app.context.spec))
      throw new ToolError('The brief has no such line. Quote a whole one word for word, or leave "quote" out.');
    if (!steps && (quote ?? crash)) throw new ToolError('Give the "steps" that show it, from a blank browser.');
    if (!steps) findings.push({ id, summary, blocks: false, steps: this.verdicts.get(id)?.steps ?? [] });
    else {
      if (this.#session) throw new ToolError('Give your verdict first.');
      const calls = callsOf(steps, this.stepTools);
      const session = await this.#open(assertion);
      try {
        const result = await runSteps(session, calls);
        if (session.dialog || (!session.failure && (session.gaps.size > 0 || session.isListUnfinished)))
          return {
            content: [...result.content, ...textResult('The finding is not noted: correct its steps.').content],
            isError: true,
          };
        findings.push(await confirmFinding({ id, summary, quote, crash }, session));
      } finally {
        await this.close();
      }
    }
    return textResult(`Noted. ${this.#remaining()}`);
  }

  /** Vets the passes so far, and takes back those that cannot fail. One whose replays leave traces waits for the end. */
  async review(waitMs = MAX_VETTING_WAIT_MS): Promise<ToolResult> {
    if (this.#session) throw new ToolError('Give your verdict first.');
    const isLast = this.#waiting().every((id) => this.fallbacks.has(id));
    const due = [...this.verdicts.values()].filter((verdict) => isLast || this.vetting.leavesNoTrace(verdict));
    const vetted = Promise.all(due.map((verdict) => this.vetting.flawOf(verdict)));
    const flaws = await Promise.race([vetted, sleep(Math.max(0, waitMs), undefined, { ref: false })]);
    if (!flaws) return textResult('The harness is still trying your passes. Call await_review.');
    const refusals = due.flatMap((verdict, index) => {
      const { reason, cannotFail } = flaws[index] ?? {};
      return reason && cannotFail ? [this.#refuse(verdict, reason, cannotFail)] : [];
    });
    if (refusals.length > 0) return textResult([...refusals, this.#remaining()].join('\n'), true);
    // So that the judge does better on the assertions that are left.
    const flaw = flaws[due.findIndex(({ id, passed, basis }) => id === this.#lastId && passed && basis === 'verified')];
    return textResult(`Recorded${flaw ? `, but not saved as a test: ${flaw.reason}` : ''}. ${this.#remaining()}`);
  }

  async #open(assertion: Assertion): Promise<AssertionSession> {
    await this.close();
    await this.vetting.idle;
    return (this.#session = await AssertionSession.start(this.app, assertion));
  }

  #assertion(id: string): Assertion {
    const assertion = this.assertions.find((candidate) => candidate.id === id);
    if (!assertion) throw new ToolError(`"${id}" is not yours to judge. ${this.#remaining()}`);
    return assertion;
  }

  #abandon(id: string, verifications: Verdict['verifications']): void {
    this.#abandoned.set(id, [...(this.#abandoned.get(id) ?? []), ...verifications.filter(({ held }) => !held)]);
  }

  #reopen(id: string): void {
    const verdict = this.verdicts.get(id);
    if (!verdict) return;
    const { passed, evidence, verifications } = verdict;
    this.verdicts.delete(id);
    this.#abandon(id, verifications);
    this.#reopened.set(id, [...(this.#reopened.get(id) ?? []), { passed, evidence }]);
    if (!passed) this.fallbacks.set(id, verdict);
  }

  #refuse(pass: Verdict, reason: string, advice: string): string {
    const verdict = asUnverifiable(pass, reason);
    const refusal = `Your pass of ${pass.id} does not count: ${reason}.`;
    this.#refused.push(pass.id);
    this.fallbacks.set(pass.id, verdict);
    if (this.#triesOf(pass.id) === MAX_TRIES) {
      this.verdicts.set(pass.id, verdict);
      return `${refusal} It goes to a person.`;
    }
    this.verdicts.delete(pass.id);
    return `${refusal} Call start_assertion for it again. ${advice}`;
  }

  #triesOf(id: string): number {
    return this.#refused.filter((each) => each === id).length;
  }

  #waiting(): string[] {
    return this.assertions.map(({ id }) => id).filter((id) => !this.verdicts.has(id));
  }

  #remaining(): string {
    const ids = this.#waiting();
    if (ids.length > 0) return `Still to judge: ${ids.join(', ')}.`;
    return 'Every assertion has its verdict. Stop now, unless you have a finding left to report.';
  }
}
