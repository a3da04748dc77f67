// This module imports nothing, since it is needed when no more files can be opened.

/** Below this, Node cannot load our modules or Chromium open a page, and neither says why. */
const FEW_FILES = 256;

/** Puts the likely cause before an error of the machine's, where a process may open only a few files. */
export function withFileLimit(message: string): string {
  // The report would otherwise look up the name of every socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  const { userLimits } = process.report.getReport() as { userLimits?: { open_files: { soft: number | string } } };
  const limit = Number(userLimits?.open_files.soft);
  if (!(limit < FEW_FILES) || message.includes('ulimit -n')) return message;
  return `There are too few file handles: a process may open ${limit}.\nRaise \`ulimit -n\` to 1024 or more.\n\n${message}`;
}
