import { existsSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { vendoredContextFile } from '../spec/resources/context.js';
import type { Spec } from '../spec/spec.js';
import { CONTEXT_FOLDER, SKILLS_FOLDER, VENDORED_CONTRACT, VENDORED_PRD } from '../model/workspace-layout.js';
import { remove } from '../system/scratch.js';

/** Writes the agent's context anew before each turn, since the last turn may have changed or removed it. `skills` is a folder. */
export async function vendorContext(spec: Spec, workspace: string, skills: string): Promise<void> {
  for (const folder of [CONTEXT_FOLDER, SKILLS_FOLDER]) await remove(path.join(workspace, folder));
  await mkdir(path.join(workspace, CONTEXT_FOLDER), { recursive: true });
  const files = {
    [VENDORED_PRD]: spec.prd[0]?.text,
    [VENDORED_CONTRACT]: visibleContract(spec),
    ...Object.fromEntries(spec.context.map((entry, index) => [vendoredContextFile(entry, index), entry.text])),
  };
  for (const [file, text] of Object.entries(files)) {
    if (text !== undefined) await writeFile(path.join(workspace, file), text);
  }
  if (existsSync(skills)) await cp(skills, path.join(workspace, SKILLS_FOLDER), { recursive: true });
}

/** Written from the parsed contract, so that no comment or `x-` key can give a hidden assertion away. */
export function visibleContract({ contract }: Spec): string | undefined {
  if (!contract) return undefined;
  const { file: _file, assertions, routes, ...rest } = contract;
  const visible = assertions.filter(({ hidden }) => !hidden);
  const isHiddenRoute = (route: string): boolean => {
    const users = assertions.filter((assertion) => assertion.route === route);
    return users.length > 0 && users.every(({ hidden }) => hidden);
  };
  const shown = visible.map(({ source: _source, hidden: _hidden, hint: _hint, ...assertion }) => assertion);
  return `${JSON.stringify({ ...rest, routes: routes.filter((route) => !isHiddenRoute(route)), assertions: shown }, null, 2)}\n`;
}
