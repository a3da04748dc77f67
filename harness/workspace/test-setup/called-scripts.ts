import path from 'node:path';
import { commandsOf } from '../../spec/parse/shell-line.js';
import { CHECK_NAME, scriptsOf } from './mixed-files.js';

const INTERPRETER =
  /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|deno|bun|python[\d.]*|ruby|perl|php|lua|pwsh|Rscript)$/;
/** Words that may stand before the program. */
const PREFIX = /^(if|then|else|do|!|exec|env|time|cross-env|npx|c8|nyc|uv|poetry|bundle|go|run|-.*|\w+=.*)$/;
const PRODUCT_PATH = /(^|\/)(src|lib|app|cmd|bin|dist)\/|(^|\/)(index|main|app|server|cli)\.\w+$/;
const SCRIPTS_FOLDER = /(^|\/)(scripts?|\.?ci|tools)\//;
const USES_OUTPUT = /(?<!\|)\|(?!\||\s*tee\b)|\$\(|`/;
const CALLS_OTHERS = /(^|\/)([^./]+|.*\.(ba|z)?sh)$/;

interface Project {
  files: string[];
  read(file: string): Promise<string>;
}

/** The project's files that these shell lines run, directly or through package scripts, Make or other shell scripts. */
export async function calledScripts(lines: string[], { files, read }: Project): Promise<Set<string>> {
  const called = new Set<string>();
  const isNamedBy = (word: string, file: string): boolean => file === word || file.endsWith(`/${word}`);
  // `node convert.js sample.csv | diff - expected.txt` runs the product, and a change to that is the work itself.
  const isProduct = (file: string, line: string): boolean => {
    const name = path.basename(file);
    if (CHECK_NAME.test(name)) return false;
    const usesOutput = line.split('\n').some((each) => each.includes(name) && USES_OUTPUT.test(each));
    return PRODUCT_PATH.test(file) || (usesOutput && !SCRIPTS_FOLDER.test(file));
  };
  const scripts: [string, unknown][] = [];
  for (const file of files.filter((each) => isNamedBy('package.json', each)))
    scripts.push(...Object.entries(scriptsOf(await read(file))));

  const pending = new Set(lines);
  for (const line of pending) {
    const words = line.split(/[\s;&|()'"]+/);
    for (const [name, script] of scripts)
      if (words.includes(name.replace(/^(pre|post)/, '')) || words.includes(name)) pending.add(String(script));
    const recipes = words.some((word) => /^(make|just)$/.test(word)) ? /^(gnumakefile|makefile|justfile)$/i : undefined;
    for (const file of files.filter((each) => recipes?.test(each)))
      pending.add((await read(file)).replace(/^\s+[@-]*/gm, ''));
    for (const word of line.split('\n').flatMap(commandsOf).flatMap(programsOf)) {
      const named = files.includes(word) ? [word] : files.filter((each) => word.includes('.') && isNamedBy(word, each));
      for (const file of named.filter((each) => !isProduct(each, line))) {
        called.add(file);
        if (CALLS_OTHERS.test(file)) pending.add((await read(file)).replace(/"?\$\([^)]*\)"?|\$\{?\w+\}?/g, '.'));
      }
    }
  }
  return called;
}

function programsOf(command: string): string[] {
  const words = command.split(' ').map((word) => word.replace(/['"]/g, ''));
  // `python -m doctest app.py` runs a module, and the file is its argument.
  if (words.includes('-m') && words.some((word) => word.startsWith('python'))) return [];
  const [program = '', ...rest] = words.filter((word) => !PREFIX.test(word));
  const isInterpreter = INTERPRETER.test(path.basename(program));
  const script = isInterpreter ? rest.find((word) => /[./]/.test(word)) : /[./]/.test(program) && program;
  return script ? [path.normalize(script)] : [];
}
