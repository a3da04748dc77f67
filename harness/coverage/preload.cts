// A copy of this is preloaded into the app's Node processes. It saves, beside itself, the scripts that ran in them.
// NODE_V8_COVERAGE would not do: it saves nothing at a signal, and has no source for what a test runner compiles.
import fs = require('node:fs');
import inspector = require('node:inspector');
import path = require('node:path');
import url = require('node:url');
import type { RanScript } from './records.js';

const POLL_MS = 100;
const NOT_THE_PROJECTS = /^(node:|$)|node_modules/;

const session = new inspector.Session();
let isSaved = false;

/** A session with its own thread answers at once. */
function ask<Answer>(method: string, parameters = {}): Answer {
  let answer: unknown;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer as Answer;
}

function mapBeside(address: string, source: string): string | undefined {
  const name = [...source.matchAll(/^\/\/# sourceMappingURL=(\S+\.map)\s*$/gm)].at(-1)?.[1];
  const script = address.startsWith('file:') ? url.fileURLToPath(address) : address;
  const file = name && path.resolve(path.dirname(script), decodeURIComponent(name));
  return file && fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
}

function scriptsThatRan(): RanScript[] {
  const { result } = ask<inspector.Profiler.TakePreciseCoverageReturnType>('Profiler.takePreciseCoverage');
  const own = result.filter((script) => !NOT_THE_PROJECTS.test(script.url) && !script.url.includes(__dirname));
  if (own.length > 0) ask('Debugger.enable');
  const scripts = own.map(({ scriptId, url: address, functions }) => {
    const source = ask<{ scriptSource: string } | undefined>('Debugger.getScriptSource', { scriptId })?.scriptSource;
    return { url: address, source, functions, map: mapBeside(address, source ?? '') };
  });
  ask('Debugger.disable');
  return scripts;
}

/** Only once, at the end: taking the counts resets them, also for a coverage tool of the project's own. */
function save(): void {
  if (isSaved) return;
  isSaved = true;
  const file = path.join(__dirname, `${process.pid}-${Math.random()}`);
  try {
    fs.writeFileSync(`${file}.part`, '');
    try {
      fs.writeFileSync(`${file}.part`, JSON.stringify(scriptsThatRan()));
    } finally {
      fs.renameSync(`${file}.part`, `${file}.json`);
    }
  } catch {
    // What cannot be saved must not fail the app.
  }
}

function endBySignal(): void {
  save();
  if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
}

function start(): void {
  try {
    session.connect();
  } catch {
    // The first process of `node --test` has no inspector. Its children run the tests.
    return;
  }
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  // Node's own collector writes after `exit`, and must still find its counts.
  if (process.env.NODE_V8_COVERAGE) return;
  process.on('exit', save).once('SIGTERM', endBySignal);
  setInterval(() => fs.existsSync(path.join(__dirname, 'save')) && save(), POLL_MS).unref();
}

start();
