// Makes a fresh clone ready: packages, the build and, unless --no-browser is given, a Chromium.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const SYSTEM_INSTALLS = {
  // Debian has the lighter headless shell, and Ubuntu does not.
  'apt-get': 'apt-get update && (apt-get install -y chromium chromium-headless-shell || apt-get install -y chromium)',
  dnf: 'dnf install -y chromium',
  apk: 'apk add chromium',
  pacman: 'pacman -S --noconfirm chromium',
  zypper: 'zypper --non-interactive install chromium',
};

/** Its output is shown only if it fails and `isLastResort`. That goes to stderr, since stdout may be a report. */
function succeeds(command, isLastResort = true) {
  const options = { shell: true, stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: Infinity };
  const { status, stdout } = spawnSync(`exec 2>&1; ${command}`, options);
  if (status !== 0 && isLastResort) process.stderr.write(stdout ?? '');
  return status === 0;
}

function stop(message) {
  console.error(`\n${message}`);
  process.exit(3);
}

function installPackages() {
  const installed = 'node_modules/.package-lock.json';
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync('package-lock.json').mtimeMs) return;
  console.error('Installing the packages…');
  if (!succeeds('npm ci --include=dev --ignore-scripts --no-audit --no-fund'))
    stop('The packages could not be installed.');
}

async function installChromium() {
  const { findChromium } = await import('../dist/harness/browser/chromium.js');
  const problem = () =>
    findChromium(process.env).then(
      () => undefined,
      (error) => error.message,
    );
  const first = await problem();
  if (!first) return;
  if (process.env.HARNESS_CHROMIUM) stop(first);

  console.error('Installing Chromium…');
  const manager = Object.keys(SYSTEM_INSTALLS).find((name) => succeeds(`command -v ${name}`, false));
  if (succeeds('npx playwright install chromium', !manager) && !(await problem())) return;
  if (!manager) stop(await problem());
  const install = `sh -c '${SYSTEM_INSTALLS[manager]}'`;
  const asRoot = process.getuid?.() === 0 ? install : `sudo -n ${install}`;
  if (!succeeds(asRoot)) stop(`Chromium could not be installed. Run this, then try again:\n\n  sudo ${install}`);
  const last = await problem();
  if (last) stop(last);
}

installPackages();
if (!succeeds('node_modules/.bin/tsc && node scripts/bundle.js')) stop('The harness could not be built.');
if (!process.argv.includes('--no-browser')) await installChromium();
