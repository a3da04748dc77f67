import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import type { Decision } from './stop-hook/gate.js';
import { LastPass } from './stop-hook/last-pass.js';
import { PROTOCOLS, type Protocol } from './stop-hook/protocols.js';
import { messageOf } from '../system/abort.js';
import { bestEffort } from '../system/errors.js';
import { shellWord } from '../system/text.js';
import { readArguments, usageError } from './arguments.js';
import { projectOfRecipe, RECIPE, specOrRecipe } from './default-spec.js';
import { cancelOnSignals } from './signals.js';

const FLAGS = { agent: { type: 'string' }, workspace: { type: 'string' } } as const;

const inputSchema = z.object({
  session_id: z.string().optional(),
  conversation_id: z.string().optional(),
  status: z.string().optional(),
});

interface Request {
  agent: string;
  protocol: Protocol;
  spec?: string;
  workspace?: string;
}

export async function hookCommand(args: string[]): Promise<number> {
  const at = args.findIndex((word, index) => word === 'install' && args[index - 1] !== '--workspace');
  if (at >= 0) return install(requestOf(args.toSpliced(at, 1)));
  try {
    await answer(requestOf(args));
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    // To an agent, the usual status of a usage error means "do not stop".
    return 1;
  }
}

function requestOf(args: string[]): Request {
  const { values, positionals } = readArguments(args, FLAGS, 1);
  const agent = values.agent?.toLowerCase() ?? '';
  if (!Object.hasOwn(PROTOCOLS, agent)) throw usageError(`Give --agent, one of ${Object.keys(PROTOCOLS).join(', ')}.`);
  return { agent, protocol: PROTOCOLS[agent]!, spec: positionals[0], workspace: values.workspace };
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

async function decisionFor({ spec = RECIPE, workspace: named }: Request): Promise<Decision> {
  const { env, stdin } = process;
  const given = stdin.isTTY ? '' : await text(stdin);
  const input = bestEffort(() => inputSchema.parse(JSON.parse(given))) ?? {};
  // An agent that a run has started is checked by that run. Cursor calls the hook when its user interrupts it, too.
  if (env.HARNESS_PROCESS_TAGS || (input.status ?? 'completed') !== 'completed') return {};

  // The agent may have moved into a folder of the project.
  const project = (path.isAbsolute(spec) ? undefined : nearestWith(spec)) ?? process.cwd();
  const specFile = path.resolve(project, spec);
  const workspace = realpathSync(path.resolve(project, named ?? projectOfRecipe(specFile) ?? '.'));
  const lastPass = new LastPass(specFile, workspace, env);
  if (lastPass.stillHolds()) return {};
  const { decide } = await import('./stop-hook/gate.js');
  const session = input.session_id ?? input.conversation_id ?? '';
  return decide({ specFile, workspace, session, env }, lastPass, cancelOnSignals());
}

function nearestWith(file: string, folder = process.cwd()): string | undefined {
  if (existsSync(path.join(folder, file))) return folder;
  return folder === path.dirname(folder) ? undefined : nearestWith(file, path.dirname(folder));
}

async function install({ agent, protocol, spec, workspace }: Request): Promise<number> {
  const specFile = specOrRecipe(spec);
  if (!existsSync(specFile)) throw usageError(`There is no spec ${specFile}.`);
  // The settings are shared, so they name this machine's paths only if the project has no harness of its own.
  const program = nearestWith('node_modules/.bin/harness')
    ? ['npx', '--no-install', 'harness']
    : [process.execPath, fileURLToPath(new URL('./main.js', import.meta.url))];
  const relative = (file: string): string => path.relative('.', file) || '.';
  const options = [...(spec ? [relative(spec)] : []), ...(workspace ? ['--workspace', relative(workspace)] : [])];
  const command = [...program, 'hook', '--agent', agent, ...options].map(shellWord).join(' ');
  const { installHook } = await import('./stop-hook/install.js');
  const isNew = installHook(protocol, '.', command);
  console.log(
    [`${protocol.file} ${isNew ? 'now runs' : 'already runs'}: ${command}`, protocol.note].filter(Boolean).join('\n'),
  );
  return 0;
}
