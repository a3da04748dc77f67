import { indent } from '../../system/text.js';
import type { Initialised } from './index.js';

/** What was done, and what the user does next. */
export function nextSteps(result: Initialised): string {
  const { files, config, ignored, manager, agents, missingPackages, template } = result;
  const written = [...files.keys(), ...(config.state === 'written' ? [config.file] : [])];
  return [
    `Wrote:\n${indent(written.join('\n'), 2)}`,
    config.state === 'edited' && `Added the plugin to ${config.file}.`,
    config.state === 'manual' && `${config.file} could not be edited safely, and is as it was.\n${config.howToAdd}`,
    config.state === 'shared' &&
      `Vitest uses ${config.file} here, which is as it was. To have the spec as a Vitest suite in this folder:\n${config.howToAdd}`,
    ignored.length > 0 && `Added to .gitignore: ${ignored.join(', ')}.`,
    config.movesSpecs &&
      `${config.file} sets "root" or "specs". For Vitest to find the spec, \`harness({ specs })\` must lead from that root to specs/.`,
    `Package manager: ${manager.name}. Agents on PATH: ${agents.join(', ') || 'none'}.`,
    missingPackages.length > 0 && `First install what is missing:\n  ${manager.add} ${missingPackages.join(' ')}`,
    ...(template === 'scaffold-hbar' ? forSkeleton(result) : forStarter(result)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function forStarter({ name, files, manager: { exec }, agent, hasBrowser, template }: Initialised): (string | false)[] {
  const spec = `specs/${name}.yaml`;
  const lines = files.get(spec)!.split('\n');
  const lineOf = (start: string): number => lines.findIndex((line) => line.trim().startsWith(start)) + 1;
  return [
    `Run it now. The agent is a scripted replay, so it needs no model and no key:
  ${exec} harness run ${spec}
  ${exec} vitest run specs/${name}`,
    !hasBrowser &&
      template === 'next' &&
      `It needs Chromium, and none starts here. First run \`${exec} playwright install --with-deps chromium\`.`,
    !hasBrowser &&
      template === 'web' &&
      `No Chromium starts here, so the browser's checks are off. To have them, run
\`${exec} playwright install --with-deps chromium\` and uncomment lines ${lineOf('# playwright:')} and ${lineOf('# tests:')} of ${spec}.`,
    `Then make it yours:
  your agent   change ${spec}:${lineOf('generator:')} to   generator: { provider: ${agent} }
  your brief   rewrite docs/prds/${name}.md, and the checks in validators/${name}/ to match
  try them     ${exec} harness review ${spec}`,
  ];
}

function forSkeleton({ name, manager: { exec } }: Initialised): string[] {
  return [
    `Fill in each REPLACE_ME: a run refuses to start while one is left. Then:
  ${exec} harness doctor specs/${name}.yaml   # lists those that are left, and what this machine lacks
  ${exec} harness review specs/${name}.yaml
  ${exec} harness run specs/${name}.yaml      # starts a real agent, which costs money`,
  ];
}
