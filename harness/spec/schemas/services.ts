import { z } from 'zod';
import { choice, entry, milliseconds, mistake, text, verbatim } from '../parse/fields.js';

export const serviceSchema = entry({
  builtin: choice(['mailbox'])
    .optional()
    .describe('An SMTP server that keeps what it is sent, for the checks to read.'),
  command: text
    .optional()
    .describe('A shell line that stays in the foreground. It has {port}, {root} and {dataDir}, an empty folder.'),
  ready: text
    .optional()
    .describe('A shell line that exits with 0 once it is ready. By default, its port must accept connections.'),
  timeoutMs: milliseconds.default(60_000).describe('How long it may take to be ready.'),
}).transform((service, context) =>
  Boolean(service.builtin) === Boolean(service.command) || (service.builtin && service.ready)
    ? mistake(context, 'must be one kind of service', 'Give it either "builtin", or "command" and perhaps "ready".')
    : service,
);

export const variablesSchema = z.record(z.string(), verbatim).transform((variables, context) => {
  for (const name of Object.keys(variables)) {
    if (!/^[a-z_]\w*$/i.test(name))
      mistake(context, 'is not the name of a variable', 'Use letters, digits and _.', name);
    if (name === 'PORT') mistake(context, 'is set by the harness', 'Remove it, or fix the port in "server.url".', name);
  }
  return variables;
});

export type Service = z.output<typeof serviceSchema>;
