// Installs the agent CLIs that `npm run test:agents` runs, each in a folder of its own under .agents/ or
// $HARNESS_AGENTS_DIR. With no arguments it installs all but the optional ones; with names, only those.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const AGENTS = {
  claude: { packages: { '@anthropic-ai/claude-code': '2.1.358' } },
  codex: { packages: { '@openai/codex': '0.177.3' } },
  gemini: { packages: { '@google/gemini-cli': '0.72.0' } },
  opencode: { packages: { 'opencode-ai': '1.19.5' } },
  opencode2: { packages: { '@opencode/cli': '2.2.5' } },
};

const ROOT = path.resolve(process.env.HARNESS_AGENTS_DIR || fileURLToPath(new URL('../.agents', import.meta.url)));

function stop(message) {
  console.error(`\n${message}`);
  process.exit(3);
}

function npm(args, options) {
  const { status } = spawnSync('npm', args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) stop(`"npm ${args.join(' ')}" failed in ${options.cwd}.`);
}

function install(name) {
  const folder = path.join(ROOT, name);
  const { packages } = AGENTS[name];
  const manifest = JSON.stringify({ private: true, dependencies: packages });
  const receipt = path.join(folder, 'installed.json');
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === manifest) return;

  console.error(`Installing ${name}…`);
  rmSync(folder, { recursive: true, force: true });
  const home = path.join(folder, 'home');
  mkdirSync(home, { recursive: true });
  writeFileSync(path.join(folder, 'package.json'), manifest);
  npm(['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
  // Some link their native binary in a script, which may also start it, so it gets none of the user's variables.
  const env = { PATH: process.env.PATH, HOME: home, npm_config_update_notifier: 'false' };
  for (const pkg of Object.keys(packages)) {
    npm(['run', 'postinstall', '--if-present'], { cwd: path.join(folder, 'node_modules', pkg), env });
  }
  writeFileSync(receipt, manifest);
}

const known = Object.keys(AGENTS);
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) stop(`Unknown agent: ${unknown.join(', ')}. The known ones are ${known.join(', ')}.`);
for (const name of asked.length > 0 ? asked : known.filter((agent) => !AGENTS[agent].optional)) install(name);
