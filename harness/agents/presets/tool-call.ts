import { z } from 'zod';
import type { AgentEvent } from '../agent.js';

export const toolInput = z.record(z.string(), z.unknown()).catch({});

const NAMES_A_PATH = /(path|paths|directory|^workdir|^cwd)$/i;
const NAMES_A_GLOB = /^(glob|glob_?pattern|include|include_pattern)$/i;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** The CLIs name their tools' arguments alike, so one parser handles them all, including new tools. */
export function toolCall(name: string, input: Record<string, unknown>): Extract<AgentEvent, { type: 'tool-call' }> {
  const paths = Object.entries(input).flatMap(([key, value]) => {
    const texts = [value].flat().filter((each): each is string => typeof each === 'string' && each !== '');
    if (key === 'patchText')
      return texts.flatMap((patch) => [...patch.matchAll(PATCHED_FILE)].map(([, file]) => file!));
    const isGlob = NAMES_A_GLOB.test(key) || (key === 'pattern' && /^glob$/i.test(name));
    return isGlob || NAMES_A_PATH.test(key) ? texts : [];
  });
  return { type: 'tool-call', name, ...(typeof input.command === 'string' && { command: input.command }), paths };
}
