import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { specsOf } from '../spec/project-specs.js';
import type { Decision } from './stop-hook/gate.js';
import { claimsToBeDone, followsNewPrompt, parseInput } from './stop-hook/input.js';
import { LastPass } from './stop-hook/last-pass.js';
import { launcherLine, writeOwnLauncher } from './stop-hook/launcher.js';
import { nearestWith, placeOf } from './stop-hook/place.js';
import { PROTOCOLS, type Protocol } from './stop-hook/protocols.js';
import { messageOf, usageError } from '../system/abort.js';
import { bestEffort } from '../system/errors.js';
import { shellWord } from '../system/text.js';
import { hook } from './commands.js';
import { RECIPE, specOrRecipe } from './default-spec.js';
import { cancelOnSignals } from './signals.js';

interface Request {
  agent: string;
  protocol: Protocol;
  spec?: string;
  workspace?: string;
  inPlace: boolean;
}

export async function hookCommand(spec: string | undefined): Promise<number> {
  try {
    await answer(requestOf(spec));
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    // To an agent, the usual status of a usage error means "do not stop".
    return 1;
  }
}

function requestOf(spec: string | undefined): Request {
  const flags = hook.opts();
  const agent = flags.agent?.toLowerCase() ?? '';
  if (!Object.hasOwn(PROTOCOLS, agent)) throw usageError(`Give --agent, one of ${Object.keys(PROTOCOLS).join(', ')}.`);
  return { ...flags, agent, protocol: PROTOCOLS[agent]!, spec };
}

async function answer(request: Request): Promise<void> {
  const decision = await decisionFor(request).catch((error: unknown) => ({
    message: `The checks could not run, so this work is unchecked. ${messageOf(error)}`,
  }));
  if ('block' in decision) return console.log(JSON.stringify(request.protocol.block(decision.block)));
  const message = decision.message && `harness: ${decision.message}`;
  if (message) console.error(message);
  console.log(JSON.stringify(request.protocol.release(message)));
}

async function decisionFor(request: Request): Promise<Decision> {
  const { agent, protocol, spec = RECIPE, inPlace } = request;
  const { env, stdin } = process;
  const input = parseInput(stdin.isTTY ? '' : await text(stdin));
  // An agent that a run has started is checked by that run.
  if (env.HARNESS_PROCESS_TAGS || !claimsToBeDone(input)) return {};

  const cwd = bestEffort(() => realpathSync(input.cwd || '.')) ?? process.cwd();
  const { project, specFile, workspace } = await placeOf(cwd, spec, request.workspace);
  if (input.cursor_version && agent !== 'cursor') {
    // Cursor runs Claude Code's hooks as well as its own.
    const { hasHook } = await import('./stop-hook/install.js');
    if (hasHook(PROTOCOLS.cursor!, project, argsOf({ ...request, agent: 'cursor' }))) return {};
  }
  const lastPass = new LastPass(specFile, workspace, env);
  if (await lastPass.stillHolds()) return {};
  const { decide } = await import('./stop-hook/gate.js');
  const session = input.session_id ?? input.conversation_id ?? '';
  const isNewPrompt = protocol.tellsOfNewPrompt && followsNewPrompt(input);
  return decide({ specFile, workspace, session, isNewPrompt, inPlace, env }, lastPass, cancelOnSignals());
}

/** What tells this hook from another in the same settings. */
function argsOf({ agent, spec, workspace }: Request): string {
  const options = [...(spec ? [spec] : []), ...(workspace ? ['--workspace', workspace] : [])];
  return ['hook', '--agent', agent, ...options].map(shellWord).join(' ');
}

export async function installCommand(spec: string | undefined): Promise<number> {
  const request = requestOf(spec);
  const { protocol, workspace, inPlace } = request;
  if (spec === undefined && !existsSync(RECIPE) && specsOf('.').length === 0)
    await (await import('./write-recipe.js')).writeRecipe();
  const specFile = specOrRecipe(spec);
  if (!existsSync(specFile)) throw usageError(`There is no spec ${specFile}.`);
  const relative = (file: string | undefined): string | undefined => file && (path.relative('.', file) || '.');
  const args = argsOf({ ...request, spec: relative(spec), workspace: relative(workspace) });
  const allArgs = inPlace ? `${args} --in-place` : args;
  const { installHook } = await import('./stop-hook/install.js');
  const isNew = installHook(protocol, '.', args, launcherLine(allArgs));
  console.log(`${protocol.file} ${isNew ? 'now runs' : 'already runs'}: harness ${allArgs}`);
  if (!nearestWith('node_modules/.bin/harness', process.cwd())) {
    const launcher = writeOwnLauncher([process.execPath, fileURLToPath(new URL('./main.js', import.meta.url))]);
    console.log(`This project has no harness of its own, so on this machine the hook runs ${launcher}.`);
  }
  if (protocol.note) console.log(protocol.note);
  return 0;
}
