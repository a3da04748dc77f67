import path from 'node:path';
import { shellWord } from '../../system/text.js';
import type { Inputs } from './inputs.js';
import type { McpServer } from './mcp.js';
import type { Hook } from './pi-extension.js';

const SCRIPT_OF_A_LINE = /^((?:(?:sh|bash|node|python3?) +)?)([\w./-]+)(?=\s|$)/;

type Locate = (word: string) => string;

/** Servers and hooks run in the workspace, so a word that names a file in `run.cwd`, or an embedded one, needs a path. */
export function locator(inputs: Inputs, embeddedFolder: string): Locate {
  return (word) => {
    const embedded = inputs.embeddedPath(word);
    if (embedded) return path.join(embeddedFolder, embedded);
    return /[./]/.test(word) && inputs.isFile(word) ? inputs.resolve(word) : word;
  };
}

export function serverWithPaths(server: McpServer, locate: Locate): McpServer {
  if (server.cwd) return server;
  return { ...server, command: server.command && locate(server.command), args: server.args.map(locate) };
}

/** Only the script is looked up: a hook's arguments may well mean the workspace's files. */
export function hookWithPaths(hook: Hook, locate: Locate): Hook {
  const command = hook.command.replace(SCRIPT_OF_A_LINE, (whole, interpreter: string, script: string) =>
    locate(script) === script ? whole : interpreter + shellWord(locate(script)),
  );
  return { ...hook, command };
}
