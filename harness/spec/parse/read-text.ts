import { readFileSync, statSync } from 'node:fs';
import type { Problem } from './problems.js';

export const MAX_FILE_BYTES = 1024 * 1024;

/** Reads a file that the user wrote, without its BOM and with LF line ends. */
export function readText(file: string, problems: Problem[]): string | undefined {
  const refuse = (message: string, remedy: string): undefined => void problems.push({ file, line: 1, message, remedy });
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return refuse('This is not a file.', 'Give the path of a file.');
    if (stats.size > MAX_FILE_BYTES) {
      return refuse(`The file has ${stats.size} bytes; the limit is 1 MiB.`, 'Shorten it, or split the spec in two.');
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return refuse('The file is not UTF-8 text.', 'Save it as UTF-8.');
    if (code === 'ENOENT') return refuse('The file does not exist.', 'Check the path.');
    return refuse(`The file cannot be read (${code}).`, 'Check its path and permissions.');
  }
}
