import { commandsOf } from '../spec/parse/shell-line.js';
import { infrastructure } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { execSync } from '../system/exec.js';

export const COMMAND_NOT_FOUND = 127;

/** Aborts if the line starts with a program that this machine lacks: no change to the app could fix that. */
export function requireProgram(commandLine: string, env: Environment): void {
  const program = commandsOf(commandLine)[0]?.split(' ')[0] ?? '';
  if (!/^\w[\w.+-]*$/.test(program) || commandLine.includes('PATH=')) return;
  if (execSync(['/bin/sh', '-c', 'command -v "$1"', 'sh', program], { env }).status === 0) return;
  throw infrastructure(
    `\`${commandLine}\` cannot run: "${program}" is not on PATH.`,
    /^(yarn|pnpm)$/.test(program)
      ? 'Install it, for example with `corepack enable`.'
      : "Install it. If it is one of the app's own packages, call it through `npx` or a package script.",
  );
}

/** Checks lines that will run in order, up to the first that may itself put programs on PATH. */
export function requirePrograms(commandLines: string[], env: Environment): void {
  for (const line of commandLines) {
    requireProgram(line, env);
    if (/\b(corepack|pip3?|pipx|apt(-get)?|brew|(cargo|go|gem|tool) install)\b|\s(-g|--global)\b|\.sh\b/.test(line))
      return;
  }
}
