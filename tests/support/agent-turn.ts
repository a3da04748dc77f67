import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { AgentEvent, Turn } from '../../harness/agents/agent.js';
import { createAgent } from '../../harness/agents/index.js';
import { agentSchema } from '../../harness/spec/schemas/agent.js';
import { Redactor } from '../../harness/system/redactor.js';
import { Project, type Files } from './project.js';

/** An agent from a spec's `generator` block, driven without the loop. Its workspace is the folder `seed`. */
export class AgentBench extends Project {
  readonly redactor = new Redactor();
  /** Those of the latest turn. */
  events: AgentEvent[] = [];
  log = '';
  readonly #stopped = new AbortController();
  #turns = 0;

  constructor(
    private readonly generator: object,
    files: Files = {},
  ) {
    super(files);
    onTestFinished(() => this.#stopped.abort());
  }

  get agent() {
    return createAgent(agentSchema(this.root).parse(this.generator), { root: this.root, idleMs: 120_000 });
  }

  turn(keys: Partial<Turn> = {}): Turn {
    const { prompt = 'Build a greeter.' } = keys;
    const attempt = ++this.#turns;
    const promptFile = path.join(this.scratch, `prompt-${attempt}.txt`);
    fs.writeFileSync(promptFile, prompt);
    this.events = [];
    this.log = path.join(this.scratch, `turn-${attempt}.log`);
    return {
      attempt,
      prompt,
      promptFile,
      workspace: this.path('seed'),
      log: this.log,
      stateFolder: path.join(this.scratch, 'state'),
      env: this.env,
      model: this.generator['model'],
      redactor: this.redactor,
      signal: this.#stopped.signal,
      onEvent: (event) => this.events.push(event),
      ...keys,
    };
  }

  work(keys?: Partial<Turn>) {
    return this.agent.work(this.turn(keys));
  }

  eventsOf<Type extends AgentEvent['type']>(type: Type) {
    return this.events.filter((event): event is Extract<AgentEvent, { type: Type }> => event.type === type);
  }

  get usage() {
    return this.eventsOf('usage').at(-1)?.usage;
  }

  get warnings() {
    return this.eventsOf('warning').map(({ message }) => message);
  }
}
