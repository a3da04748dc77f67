// Installs Pi and its ACP adapter for `npm run test:agents`, in .agents/pi or $HARNESS_AGENTS_DIR/pi, and links a Node
// that is new enough for them beside their programs.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGES = { '@earendil-works/pi-coding-agent': '1.10.0', 'pi-acp': '0.0.34' };

const ROOT = path.resolve(process.env.HARNESS_AGENTS_DIR || fileURLToPath(new URL('../.agents', import.meta.url)));
const FOLDER = path.join(ROOT, 'pi');

function stop(message) {
  console.error(`\n${message}`);
  process.exit(3);
}

function succeeds(command, args) {
  return spawnSync(command, args, { cwd: FOLDER, stdio: ['ignore', 2, 2] }).status === 0;
}

function findNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  const prefix = path.join(FOLDER, 'node');
  const node = path.join(prefix, 'bin/node');
  const create = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs>=22.19,<23'];
  if (existsSync(node) || succeeds('micromamba', create)) return node;
  return stop(
    `Pi needs Node 22.19 or later; this is ${process.version}, and micromamba could not supply one.\n` +
      'Run this script with a newer Node, or install micromamba.',
  );
}

function installPackages() {
  const manifest = JSON.stringify({ private: true, dependencies: PACKAGES });
  const receipt = path.join(FOLDER, 'installed.json');
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === manifest) return;
  console.error('Installing Pi…');
  writeFileSync(path.join(FOLDER, 'package.json'), manifest);
  const install = ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!succeeds('npm', install)) stop(`"npm install" failed in ${FOLDER}.`);
  writeFileSync(receipt, manifest);
}

mkdirSync(FOLDER, { recursive: true });
const node = findNode();
installPackages();
const link = path.join(FOLDER, 'node_modules/.bin/node');
rmSync(link, { force: true });
symlinkSync(node, link);
