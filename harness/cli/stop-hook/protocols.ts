/** Long enough for an install, a build and a browser. An agent lets a hook that takes longer fail, and stops. */
const TIMEOUT_SECONDS = 30 * 60;

/** How one agent calls a hook when it is about to stop. */
export interface Protocol {
  /** The project's file that lists its hooks. */
  file: string;
  /** Where that file lists those of this event. */
  event: string;
  /** What a new file starts with. */
  header?: object;
  /** Whether its input can be trusted to say that the user has prompted since the last block. */
  tellsOfNewPrompt: boolean;
  entry(command: string): object;
  block(reason: string): object;
  /** Lets it stop, with a message for the user. */
  release(message?: string): object;
  /** What the user must do before an installed hook runs. */
  note?: string;
}

const claude: Protocol = {
  file: '.claude/settings.json',
  event: 'Stop',
  tellsOfNewPrompt: true,
  entry: (command) => ({ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }),
  block: (reason) => ({ decision: 'block', reason }),
  release: (systemMessage) => ({ systemMessage }),
};

export const PROTOCOLS: Record<string, Protocol> = {
  claude,
  codex: {
    ...claude,
    file: '.codex/hooks.json',
    note: 'Codex runs it once you trust the project, and the hook in /hooks.',
  },
  gemini: {
    ...claude,
    file: '.gemini/settings.json',
    event: 'AfterAgent',
    // Version 0.30 says so at every stop, and would be blocked for ever.
    tellsOfNewPrompt: false,
    entry: (command) => ({ hooks: [{ name: 'harness', type: 'command', command, timeout: 1000 * TIMEOUT_SECONDS }] }),
    block: (reason) => ({ decision: 'deny', reason }),
    note: 'Gemini runs it once you trust the folder.',
  },
  cursor: {
    file: '.cursor/hooks.json',
    event: 'stop',
    tellsOfNewPrompt: true,
    header: { version: 1 },
    // Its own limit of five would come before the spec's.
    entry: (command) => ({ command, timeout: TIMEOUT_SECONDS, loop_limit: null }),
    block: (reason) => ({ followup_message: reason }),
    release: () => ({}),
  },
};
