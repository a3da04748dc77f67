import { Project, type Files } from './project.js';

export const ADD = { broken: 'export const add = (a, b) => a - b;\n', fixed: 'export const add = (a, b) => a + b;\n' };

/** A test file for Node's runner, which imports `name` from `src/`. */
export function nodeTest(name: string, condition: string) {
  return `import test from 'node:test';\nimport assert from 'node:assert';\nimport { ${name} } from '../src/${name}.js';\ntest('${name}', () => assert(${condition}));\n`;
}

/** A git project with a passing `npm test`, for runs with `--task`. */
class Library extends Project {
  runs = '.harness/runs';

  /** Each turn is a shell line, or the files that it writes. Later turns do nothing. */
  task(turns: (string | Files)[], flags: string[] = []) {
    const lines = turns.map((turn, index) => {
      if (typeof turn === 'string') return turn;
      this.write(Object.fromEntries(Object.entries(turn).map(([file, text]) => [`../turn-${index}/${file}`, text])));
      return `cp -R ${this.scratch}/turn-${index}/. .`;
    });
    const cases = lines.map((line, index) => `${index + 1}) ${line};;`).join(' ');
    const agent = `echo >> ~/turns; case $(wc -l < ~/turns | tr -d ' ') in ${cases} esac`;
    const verify = flags.includes('--verify-cmd') ? [] : ['--verify-cmd', 'npm test'];
    const attempts = ['--max-attempts', String(turns.length)];
    return this.harness(['run', '--task', 'Do the work', '--run-cmd', agent, ...attempts, ...verify, ...flags]);
  }

  branches() {
    return this.git('.', 'for-each-ref', '--format=%(refname:short)', 'refs/heads/harness');
  }
}

export async function library(files: Files = {}) {
  const project = new Library({
    '.gitignore': 'node_modules\n__pycache__\n',
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'src/add.js': ADD.fixed,
    'test/add.test.js': nodeTest('add', 'add(1, 2) === 3'),
    ...files,
  });
  project.env.npm_config_update_notifier = 'false';
  await project.git('.', 'init', '-q', '-b', 'main');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-qm', 'Start');
  return project;
}
