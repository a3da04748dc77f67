export type AbortCode = 'bad-spec' | 'infrastructure' | 'cancelled';

/** Ends a run for a reason that no repair can fix. Its message is for the user, and is shown without a stack. */
export class Abort extends Error {
  constructor(
    readonly code: AbortCode,
    message: string,
  ) {
    super(message);
    this.name = 'Abort';
  }
}

export function infrastructure(cause: string, remedy: string, output = ''): Abort {
  return new Abort('infrastructure', [cause, remedy, output && `\n${output}`].filter(Boolean).join('\n'));
}

export function usageError(message: string): Abort {
  return new Abort('bad-spec', `${message}\nSee \`harness --help\`.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
