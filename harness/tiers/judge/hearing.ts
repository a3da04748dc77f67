import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { AssertionResult } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { Abort, messageOf } from '../../system/abort.js';
import { clip, plain } from '../../system/text.js';
import { browserTools } from './browser-tools.js';
import { ToolError } from './code.js';
import { Examination } from './examination.js';
import { serverTools } from './server-tools.js';
import { mirrorTool } from './signer.js';
import type { Stage } from './stage.js';
import type { Step } from './steps.js';
import { say, tool, type Tool, type ToolResult } from './tool.js';
import { verifyTools } from './verify-tools.js';

const MAX_RESULT_BYTES = 60_000;

/** What was found about one assertion. A verified pass has the steps that led to it. */
export type Finding = Omit<AssertionResult, 'recording'> & { steps?: Step[] };

/** One call of the judge: its tools, and the verdicts that they accepted. */
export class Hearing {
  readonly findings = new Map<string, Finding>();
  readonly tools: Tool[];
  /** Whether the judge has called any tool. */
  attended = false;
  /** What went wrong on our side during a call. It voids the hearing. */
  abort: Abort | undefined;
  readonly #earlier = new Map<string, Finding['verifications']>();
  #examination: Examination | undefined;

  constructor(
    readonly stage: Stage,
    readonly assertions: Assertion[],
    /** The ids whose recording has just failed. A look at a screenshot must not overrule that. */
    private readonly contested: Set<string>,
    readonly requireSameTree: () => Promise<void>,
  ) {
    const current = (): Examination => this.#current();
    const id = z.string().describe("The assertion's id");
    const verdict = { id, passed: z.boolean(), evidence: z.string().trim().min(1).describe('What you did and saw') };
    this.tools = [
      tool('start_assertion', 'Start on an assertion, or start it over, in a fresh browser.', { id }, (args) =>
        this.#start(args.id),
      ),
      ...browserTools(current),
      ...verifyTools(current),
      ...serverTools(current),
      ...(stage.context.chain ? [mirrorTool(stage.context.chain)] : []),
      tool('give_verdict', 'End the current assertion with your verdict.', verdict, (args) => this.#conclude(args)),
    ];
  }

  async call(name: string, args: unknown): Promise<ToolResult> {
    this.attended = true;
    const { redactor, logs } = this.stage.context;
    const raw = await this.#dispatch(name, args).catch((error: unknown) => {
      if (error instanceof Abort) this.abort ??= error;
      return say(messageOf(error), true);
    });
    const content = raw.content.map((part) =>
      part.type === 'text' ? { ...part, text: clip(redactor.redact(plain(part.text)), MAX_RESULT_BYTES) } : part,
    );
    const answer = content.map((part) => (part.type === 'text' ? clip(part.text, 2000) : `[${part.type}]`)).join('\n');
    const entry = {
      formatVersion: 1,
      at: new Date().toISOString(),
      tool: name,
      args,
      isError: raw.isError ?? false,
      answer,
    };
    mkdirSync(logs, { recursive: true });
    appendFileSync(path.join(logs, 'judge-calls.jsonl'), `${JSON.stringify(redactor.redactValues(entry))}\n`);
    return { content, isError: raw.isError };
  }

  async close(): Promise<void> {
    const examination = this.#examination;
    this.#examination = undefined;
    await examination?.close();
  }

  async #dispatch(name: string, args: unknown): Promise<ToolResult> {
    if (this.abort) throw new ToolError('The hearing is void. Stop.');
    const found = this.tools.find(({ definition }) => definition.name === name);
    if (!found) throw new ToolError(`There is no tool "${name}".`);
    if (this.#examination?.hasOpenDialog && !['browser_handle_dialog', 'start_assertion'].includes(name)) {
      throw new ToolError('A dialog is open. Answer it with browser_handle_dialog first.');
    }
    // Before every call, so that a judge cannot edit the app, use it, and put the file back.
    await this.requireSameTree();
    return found.call(args);
  }

  #current(): Examination {
    if (!this.#examination) throw new ToolError('Call start_assertion first.');
    return this.#examination;
  }

  async #start(id: string): Promise<ToolResult> {
    const assertion = this.assertions.find((candidate) => candidate.id === id);
    if (!assertion || this.findings.has(id))
      throw new ToolError(`"${id}" is not waiting for a verdict. ${this.#remaining()}`);
    const abandoned = this.#examination;
    if (abandoned)
      this.#earlier.set(abandoned.assertion.id, [
        ...(this.#earlier.get(abandoned.assertion.id) ?? []),
        ...abandoned.verifications,
      ]);
    await this.close();
    const { code } = (this.#examination = await Examination.start(this.stage, assertion));
    return say(`${id}: ${assertion.statement}\nThe browser is blank; navigate first.\nUnique value: ${code.unique}`);
  }

  async #conclude({ id, passed, evidence }: { id: string; passed: boolean; evidence: string }): Promise<ToolResult> {
    const examination = this.#current();
    const { assertion, verifications, steps, startedAt, sawScreenshot } = examination;
    if (id !== assertion.id) throw new ToolError(`The current assertion is ${assertion.id}.`);
    const hasFailed = verifications.some(({ held }) => !held);
    if (passed && hasFailed) {
      throw new ToolError(
        'A verification failed, so this is no pass. If the verification itself was wrong, call start_assertion again.',
      );
    }
    if (passed && verifications.length === 0 && (!sawScreenshot || this.contested.has(id))) {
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
    if (!passed && verifications.length === 0 && !examination.hasTried)
      throw new ToolError('A failure needs evidence too. Open the app first.');

    const basis = passed
      ? verifications.length > 0
        ? 'verified'
        : 'screenshot'
      : hasFailed
        ? 'verified'
        : 'unverified';
    const abandoned = (this.#earlier.get(id) ?? []).filter(({ held }) => !held);
    const endedAt = new Date().toISOString();
    const screenshot = await examination.screenshot();
    this.findings.set(id, {
      id,
      by: 'judge',
      passed,
      basis,
      evidence: clip(evidence, 4000),
      verifications,
      abandoned,
      screenshot,
      startedAt,
      endedAt,
      steps,
    });
    await this.close();
    return say(`Recorded. ${this.#remaining()}`);
  }

  #remaining(): string {
    const ids = this.assertions.map(({ id }) => id).filter((id) => !this.findings.has(id));
    return ids.length > 0 ? `Still to judge: ${ids.join(', ')}.` : 'Every assertion has its verdict. Stop now.';
  }
}
