import { bestEffort } from '../../system/errors.js';
import { HOOK_EVENTS, type Hook } from './pi-extension.js';
import type { Hcp } from './schema.js';
import type { ReportProblem } from './toml.js';

export function readHooks({ hooks }: Hcp, report: ReportProblem): Hook[] {
  const simple = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();
  return Object.entries(hooks).flatMap(([written, named]) => {
    const event = HOOK_EVENTS.find((known) => simple(known) === simple(written));
    if (!event) {
      report(['hooks', written], 'is an event that cannot be hooked', `Use one of: ${HOOK_EVENTS.join(', ')}.`);
      return [];
    }
    return Object.entries(named).map(([name, hook]): Hook => {
      const key = ['hooks', written, name, 'matcher'];
      const matcher = hook.matcher && hook.matcher !== '*' ? `^(?:${hook.matcher})$` : '';
      if (matcher && !event.endsWith('ToolUse')) report(key, `has no tool to match in ${event}`, 'Remove it.');
      if (!bestEffort(() => new RegExp(matcher)))
        report(key, 'is not a regular expression', 'Write one, such as "bash|write".');
      return { event, name, matcher, command: hook.command, timeoutMs: hook.timeout * 1000, async: hook.run_async };
    });
  });
}
