import path from 'node:path';
import { CHECK_COMMAND } from '../../model/workspace-layout.js';
import { vendoredContextFile } from '../../spec/resources/context.js';
import type { Spec } from '../../spec/spec.js';
import type { RunState } from '../../store/state.js';
import { clip, oneLine } from '../../system/text.js';
import { describeAppSetup } from './app-setup.js';

export const MAX_CONTEXT_BYTES = 16_000;
const MAX_LIST_BYTES = 8000;

const RUN_THE_CHECKS = `Run \`${CHECK_COMMAND}\`, and fix what it reports. It runs the checks on files, commands and pages, replays the
assertions that failed, and costs no attempt. Give it ids to run only those. Stop your own servers first, and allow it several minutes. If your sandbox blocks it, use
the MCP tool "check".`;

/** Appended to a prompt, so that a template of the user's cannot leave it out. */
export function describeBoundaries(spec: Spec, { seeded }: RunState): string {
  const bullets = (items: string[]): string =>
    clip(items.map((item) => `- ${oneLine(item, 1000)}`).join('\n'), MAX_LIST_BYTES);
  const assumed = spec.contract?.assertions.filter(({ assumption }) => assumption) ?? [];
  const sections = {
    Risk: spec.risk && `The owner rates the risk of this change as ${spec.risk}.`,
    'Services and accounts': bullets(describeAppSetup(spec)),
    'Change only these paths': bullets(spec.allowedPaths),
    'Change nothing in these submodules, since no commit would have it': bullets(seeded?.submodules ?? []),
    'Assumed, though the brief does not say so': bullets(assumed.map(({ statement }) => statement)),
    'Definition of done': bullets(spec.definitionOfDone),
    'Before you stop': spec.checkDuringTurn !== false && RUN_THE_CHECKS,
    'Required reading': describeContext(spec),
  };
  return Object.entries(sections)
    .map(([title, text]) => (text ? `\n## ${title}\n\n${text}\n` : ''))
    .join('');
}

/** A file is quoted whole or not at all: half of a rule can say the opposite of the rule. */
function describeContext({ context, root }: Spec): string {
  let room = MAX_CONTEXT_BYTES;
  const entries = context.map((entry, index) => {
    const heading = `### ${oneLine(path.relative(root, entry.file), 200)}\n\n`;
    const longestRun = (entry.text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const fence = '`'.repeat(longestRun + 1);
    const quoted = `${heading}${fence}\n${entry.text.replaceAll('\0', '').trimEnd()}\n${fence}`;
    const size = Buffer.byteLength(quoted);
    if (size > room) return `${heading}Too long to repeat here. Read all of ${vendoredContextFile(entry, index)}.`;
    room -= size;
    return quoted;
  });
  return entries.join('\n\n');
}
