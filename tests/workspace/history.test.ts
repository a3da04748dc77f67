import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { fileDigest, readDisk } from '../../harness/system/disk.js';
import { DiskEntries } from '../../harness/workspace/disk-entries.js';
import { History } from '../../harness/workspace/history.js';
import { ScratchCheckouts } from '../../harness/workspace/scratch-checkouts.js';
import { shippedFiles } from '../../harness/workspace/shipped-files.js';
import { Project, type Files } from '../support/project.js';

test('an edit that keeps the size of a file, within the second in which it was committed, is not lost', async () => {
  const project = new Project();
  const history = new History(project.path('history.git'), project.path('app'));
  await sleep(1020 - (Date.now() % 1000));
  project.write({ 'app/sum.py': '1 - 2' });
  await history.begin(['sum.py'], 'Seed');
  project.write({ 'app/sum.py': '1 + 2' });
  await sleep(1100);

  const tree = await history.snapshot((shipped) => shipped);

  expect(await history.textAt(tree, 'sum.py')).toBe('1 + 2');
});

async function begun(files: Files) {
  const project = new Project(Object.fromEntries(Object.entries(files).map(([file, text]) => [`app/${file}`, text])));
  const history = new History(project.path('history.git'), project.path('app'));
  await history.begin(Object.keys(files), 'Seed');
  return { project, history, committed: async () => history.filesOf(await history.snapshot((shipped) => shipped)) };
}

test('only what differs from the seed counts as touched, and nothing behind a linked folder ships', async () => {
  const { project, history, committed } = await begun({ same: '1', edited: '1', deleted: '1', 'linked/a': '1' });
  project.write({ 'app/same': '1', 'app/edited': '2', 'app/added': '1' });
  fs.rmSync(project.path('app/deleted'));
  fs.renameSync(project.path('app/linked'), project.path('outside'));
  fs.symlinkSync('../outside', project.path('app/linked'));

  expect(await committed()).toEqual(['added', 'edited', 'linked', 'same']);
  expect([...(await history.shippedFiles()).touched].toSorted()).toEqual([
    'added',
    'deleted',
    'edited',
    'linked',
    'linked/a',
  ]);
});

test('under core.ignorecase, as on macOS, a rename that changes only the case keeps the files', async () => {
  const { project, committed } = await begun({ 'Components/a.js': 'a', 'Button.js': 'b' });
  await project.git('history.git', 'config', 'core.ignorecase', 'true');
  await project.git('app', 'init', '-q');
  await project.git('app', 'config', 'core.ignorecase', 'true');
  await project.git('app', 'add', '.');

  fs.renameSync(project.path('app/Components'), project.path('app/components'));
  fs.renameSync(project.path('app/Button.js'), project.path('app/button.js'));

  expect(await committed()).toEqual(['button.js', 'components/a.js']);
  expect(await shippedFiles(project.path('app'))).toEqual(['button.js', 'components/a.js']);
});

test('a folder that the disk spells otherwise than it was named loses no file', async () => {
  const accented = 'cafe\u0301/menu.txt';
  const project = new Project({ [`App/${accented}`]: 'tea' });
  // Only a link gives one folder two spellings on a disk that heeds case.
  fs.symlinkSync('App', project.path('typed'));

  expect((await shippedFiles(project.path('typed'))).map((file) => file.normalize())).toEqual([accented.normalize()]);
  expect(new DiskEntries(project.path('App')).kindOf('cafe\u0301/MENU.txt')).toBeUndefined();
});

test("a file manager's and an editor's files do not ship, unless the seed has them", async () => {
  const { project, committed } = await begun({ 'kept/.DS_Store': '', 'src/a.js': 'a' });
  project.write({ 'app/.DS_Store': '', 'app/src/.DS_Store': '', 'app/src/._a.js': '', 'app/src/.a.js.swp': '' });

  expect(await committed()).toEqual(['kept/.DS_Store', 'src/a.js']);
  expect(await shippedFiles(project.path('app/src'))).toEqual(['a.js']);
});

test('a scratch checkout has nothing of what was done in the one before it', async () => {
  const { project, history } = await begun({ 'src/a': '1', 'src/same': '1', 'lib/b': '1', run: '1', gone: '1' });
  const seed = await project.git('history.git', 'rev-parse', 'main');
  const next = await history.variantOf(seed, [{ file: 'new', text: '2' }]);
  const checkouts = new ScratchCheckouts();
  onTestFinished(() => checkouts.close());
  const damage = `printf 2 > src/a; chmod +x run; rm gone; mv lib ../lib; ln -s ../lib lib
    mkdir -p src/.git src/empty node_modules ../node_modules; mkfifo src/fifo; touch src/extra .gitignore`;
  const contents = (folder: string) =>
    [...readDisk(folder)].map(([file, { kind, mode }]) => [file, kind, mode, fileDigest(`${folder}/${file}`)]);
  await history.export(seed, project.path('expected'));

  const first = await checkouts.use(history, next, async (folder) => {
    expect((await project.start(['sh', '-ec', `cd "$0"; ${damage}`, folder]).done).code).toBe(0);
    return folder;
  });

  const second = await checkouts.use(history, seed, async (folder) => {
    expect(contents(folder)).toEqual(contents(project.path('expected')));
    expect(fs.readdirSync(`${folder}/..`)).toEqual(['index', 'workspace']);
    return folder;
  });
  await checkouts.close();
  expect(second).not.toBe(first);
  expect([first, second].map((folder) => path.dirname(folder)).filter(fs.existsSync)).toEqual([]);
});
