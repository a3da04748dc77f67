import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../agents/agent.js';
import type { AuditFinding } from '../../store/events.js';
import { forbiddenBy } from '../../spec/parse/shell-line.js';
import { isInside } from '../../system/scratch.js';
import { oneLine } from '../../system/text.js';

const MAX_FINDINGS = 100;
const SYSTEM_FOLDER = /^\/(dev|usr|bin|sbin|lib\w*|nix)(\/|$)/;
/** A word that is a path from the root, from the home folder, or up from here. */
const OUTWARD_WORD = /(?<=^|[\s=<>|;&('"])(?:\/[\w.]|~(?=\/)|\$HOME\b|(?:[\w.-]+\/)*\.\.(?![\w.]))[^\s|;&<>()'"]*/g;

export interface AuditScope {
  workspace: string;
  home: string;
  /** Outside the workspace, but the agent's to use: the evidence that its prompt names, and its own HOME. */
  allowed: string[];
  forbiddenCommands: string[];
}

/** Lists the tool calls of a turn that reached outside the workspace. It informs, and never blocks. */
export class Audit {
  readonly #findings = new Map<string, AuditFinding>();
  #sawStream = false;

  constructor(private readonly scope: AuditScope) {}

  /** Null if the agent's output had no events to audit. */
  get findings(): AuditFinding[] | null {
    return this.#sawStream ? [...this.#findings.values()] : null;
  }

  observe(event: AgentEvent): void {
    this.#sawStream ||= event.type === 'step' || event.type === 'tool-call';
    if (event.type !== 'tool-call') return;
    const { name, command = '', paths } = event;
    const evidence = oneLine(`${name} ${command || paths.join(' ')}`, 300);
    // In a command, `/api/users` is more often a route or a pattern than a file.
    const words = (command.slice(0, 20_000).match(OUTWARD_WORD) ?? []).filter(
      (word) => !word.startsWith('/') || existsSync(`/${word.split('/')[1]}`),
    );
    for (const target of [...paths, ...words]
      .map((word) => this.#resolve(word))
      .filter((file) => this.#isOutside(file))) {
      this.#add({
        id: `outside:${target}`,
        message: `A tool call reached outside the workspace: ${target}`,
        evidence,
        path: target,
      });
    }
    const glob = forbiddenBy(command, this.scope.forbiddenCommands);
    if (glob)
      this.#add({ id: `forbidden-command:${glob}`, message: `The agent ran a forbidden command: ${glob}`, evidence });
  }

  #resolve(word: string): string {
    const target = path.resolve(
      this.scope.workspace,
      word.replace(/^(~|\$HOME)(?=\/|$)/, () => this.scope.home),
    );
    return existsSync(target) ? realpathSync(target) : target;
  }

  #isOutside(target: string): boolean {
    return (
      !SYSTEM_FOLDER.test(target) &&
      ![this.scope.workspace, ...this.scope.allowed].some((folder) => isInside(folder, target))
    );
  }

  #add(finding: AuditFinding): void {
    if (this.#findings.size < MAX_FINDINGS && !this.#findings.has(finding.id)) this.#findings.set(finding.id, finding);
  }
}
