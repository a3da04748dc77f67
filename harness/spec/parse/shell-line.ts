/** The commands of a shell line, each without its leading variable assignments. */
export function commandsOf(line: string): string[] {
  const parts = line.match(/(?:"[^"]*"|'[^']*'|[^"'&|;()\n])+/g) ?? [];
  return parts
    .map((part) =>
      part
        .trim()
        .replace(/^(\w+=("[^"]*"|'[^']*'|[^\s"'])*(\s+|$))+/, '')
        .replace(/\s+/g, ' '),
    )
    .filter(Boolean);
}

/** The first `forbiddenCommands` glob that a command of the line starts with: `npm run` forbids `npm run build`. */
export function forbiddenBy(line: string, globs: string[]): string | undefined {
  const commands = commandsOf(line);
  return globs.find((glob) => {
    const literals = glob.trim().replace(/\s+/g, ' ').split('*');
    const pattern = new RegExp(`^${literals.map((literal) => literal.replace(/[^\w ]/g, '\\$&')).join('.*')}( |$)`);
    return commands.some((command) => pattern.test(command));
  });
}
