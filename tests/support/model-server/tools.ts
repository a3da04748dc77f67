import type { ToolUse } from './script.js';

const shellQuote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

const SHELL_TOOLS = {
  Bash: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
  run_shell_command: (command) => ({ command }),
  shell: (command) => ({ command }),
  bash: (command) => ({ command, description: 'Run a command' }),
};

const WRITE_TOOLS = {
  Write: (file, content) => ({ file_path: file, content }),
  write_file: (file, content) => ({ file_path: file, content }),
  // OpenCode and Pi share this name. Only OpenCode 1 offers both `glob` and `bash`.
  write: (file, content, offered) => ({
    [offered.includes('glob') && offered.includes('bash') ? 'filePath' : 'path']: file,
    content,
  }),
};

/** Turns what a script wants into a call of a tool that this CLI offers. */
export function toolCall(use: ToolUse, offered: string[]): { name: string; input: object } {
  if ('tool' in use) return { name: use.tool, input: use.input };
  if ('write' in use) {
    const name = offered.find((tool) => tool in WRITE_TOOLS);
    if (name) return { name, input: WRITE_TOOLS[name](use.write, use.content, offered) };
    return toolCall({ shell: `printf %s ${shellQuote(use.content)} > ${shellQuote(use.write)}` }, offered);
  }
  const name = offered.find((tool) => ('mcp' in use ? new RegExp(`[_.]${use.mcp}$`).test(tool) : tool in SHELL_TOOLS));
  if (!name) throw new Error(`No tool for ${JSON.stringify(use)} among: ${offered.join(', ')}`);
  return { name, input: 'mcp' in use ? (use.input ?? {}) : SHELL_TOOLS[name](use.shell) };
}
