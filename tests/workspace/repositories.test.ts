/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { argsAfterMove } from '../../harness/store/moved-project.js';
import { copyProject } from '../../harness/workspace/project.js';
import { shielded } from '../../harness/workspace/shield.js';
import { library } from '../support/library.js';
import { commands, Project, shellAgent, type Files } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

/** Commits `files` to a repository beside the project, and adds that to `owner` as a submodule. */
async function addSubmodule(project: Project, owner: string, folder: string, files: Files) {
  const origin = project.path('..', folder.replaceAll('/', '-'));
  project.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [`${origin}/${file}`, text])));
  await project.git(origin, 'init', '-q');
  await project.git(origin, 'add', '.');
  await project.git(origin, 'commit', '-qm', 'Start');
  await project.git(owner, 'submodule', 'add', '-q', origin, folder);
  await project.git(owner, 'commit', '-qam', 'Add a submodule');
}

test('submodules are filled at their recorded commits, nested ones too, and those not checked out are named', async () => {
  const project = await recipeProject({});
  await addSubmodule(project, '.', 'dep', { version: 'recorded' });
  await addSubmodule(project, 'dep', 'inner', { 'deep.txt': 'deep' });
  await addSubmodule(project, '.', 'absent', { 'a.txt': 'a' });
  await project.git('.', 'submodule', 'deinit', '-q', 'absent');
  project.write({ 'dep/version': 'later' });
  await project.git('dep', 'commit', '-qam', 'Later');

  const seeded = await copyProject(project.root, { file: '', line: 1 }, project.path('../workspace'), project.env);

  expect(seeded).toMatchObject({ submodules: ['dep'], emptySubmodules: ['absent'] });
  expect(seeded.files).toEqual(expect.arrayContaining(['dep/version', 'dep/inner/deep.txt']));
  expect(project.read('../workspace/dep/version')).toBe('recorded');
});

test('a submodule serves the build and stays one on the branch, and no pass rests on a change inside it', async () => {
  const agent = `
    if [ -e done.txt ]; then
      echo fixed > own.txt; echo one > lib/dep/value; mv done.txt .gitmodules; rm -rf absent; mkdir absent
    else
      git clone -q "$HOME/../absent" absent; echo fixed >> lib/dep/value; mv .gitmodules done.txt
    fi`;
  const project = await recipeProject(
    {
      generator: shellAgent(agent),
      baseline: { commands: [{ name: 'install', command: 'git submodule update --init' }, 'cat lib/dep/value'] },
    },
    {
      '.harness/validators/yarn.json': commands({
        test: 'test -f lib/dep/value && cat lib/dep/value *.txt | grep fixed',
      }),
    },
  );
  // A key that the agent could not remove must fail no check.
  await addSubmodule(project, '.', 'lib/dep', { value: 'one\n', 'keys.js': `PRIVATE_KEY = "${'ab12'.repeat(16)}"` });
  await addSubmodule(project, '.', 'absent', { 'a.js': 'a' });
  await project.git('.', 'submodule', 'deinit', '-q', 'absent');

  const { code, output } = await project.harness(['run']);

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['harness:clean-room'], []]);
  expect(project.artifact('prompts/generator-attempt-1.txt')).toMatch(/these submodules.*\n\n- lib.dep\n- absent/);
  expect(output).toContain('submodules are empty in the workspace: absent');
  const repair = project.artifact('prompts/repair-attempt-2.txt');
  for (const name of ['lib/dep', 'absent']) expect(repair).toContain(`is in the submodule ${name}.`);
  expect(repair).not.toContain('harness-placeholder');
  expect(await project.git('.', 'diff', '--name-status', 'main', project.report.branch)).toBe('A\town.txt');
});

test('a project that is copied before --continue gets the branch, and the original gets none', async () => {
  const project = await library();
  expect((await project.task(['exit 1', 'touch done.txt'], ['--verify-cmd', 'test -f done.txt'])).code).toBe(3);
  fs.cpSync(project.root, project.path('../copy'), { recursive: true, verbatimSymlinks: true });
  const copied = project.runDirectory.replace(project.root, project.path('../copy'));

  const status = await project.harness(['status', copied]);
  const { code, output } = await project.harness(['run', '--continue', copied]);

  expect(status.stdout).toContain(`--workspace=${project.path('../copy')}`);
  expect(code, output).toBe(0);
  expect(await project.git('../copy', 'log', '--branches', '--not', 'main', '--format=', '--name-only')).toBe(
    'done.txt',
  );
  expect(await project.branches()).toBe('');
});

test("a moved project's stored paths follow it, and nothing else does", () => {
  const { root } = new Project({ 'specs/x.yaml': '', 'plan.txt': '' });
  const args = (at: string) => [`${at}/specs/x.yaml`, `--verify-plan=${at}/plan.txt`, `--agent=replay:${at}/turns`];
  const others = ['--task=/old/prd.md', '--verify-plan=/older/plan.txt', '--agent=claude'];

  for (const run of ['runs/2030-x', '.harness/runs/2030-x', 'runs/2030-x-matrix/a-1'])
    expect(argsAfterMove([...args('/old'), ...others], `/old/${run}`, `${root}/${run}`)).toEqual([
      ...args(root),
      ...others,
    ]);
  expect(argsAfterMove(args('/old'), '/old/runs/2030-x', `${root}/2030-x`)).toEqual(args('/old'));
});

test('Next.js is told its root only where a lockfile lies above the workspace', () => {
  const project = new Project({ 'runs/x/workspace/yarn.lock': '' });
  const workspace = project.path('runs/x/workspace');
  expect(shielded({}, workspace)).toEqual({ GIT_CEILING_DIRECTORIES: project.path('runs/x') });

  project.write({ 'package-lock.json': {} });

  expect(shielded({}, workspace).NEXT_PRIVATE_OUTPUT_TRACE_ROOT).toBe(workspace);
});

test.skipIf(process.platform === 'darwin')(
  'a change to a file whose name is not UTF-8 does not pass, since no commit could hold it',
  async () => {
    const project = await recipeProject({
      generator: shellAgent('touch done.txt; for f in caf*; do echo b >> "$f"; done'),
    });
    for (const name of ['caf\xe9.txt', 'th\xe9.txt']) fs.writeFileSync(Buffer.from(project.path(name), 'latin1'), 'a');
    await project.git('.', 'add', '.');
    await project.git('.', 'commit', '-qm', 'Add old files');

    const { code, output } = await project.harness(['run']);

    expect([code, output], output).toEqual([1, expect.stringMatching(/The name of caf.\.txt is not UTF-8/)]);
    expect(output).not.toMatch(/The name of th/);
  },
);

test('a partial clone that lacks files is named as the cause', async () => {
  const project = await recipeProject({}, { 'deep/a.txt': 'a' });
  await project.git('.', 'config', 'uploadpack.allowFilter', 'true');
  await project.git('..', 'clone', '-q', '--filter=blob:none', '--sparse', `file://${project.root}`, 'partial');

  const seeding = copyProject(
    project.path('../partial'),
    { file: '', line: 1 },
    project.path('../workspace'),
    project.env,
  );

  await expect(seeding).rejects.toThrow('is a partial clone');
});
