import fs from 'node:fs';
import { commands, isAlive, Project, shellAgent, spec } from './project.js';

/** Passes on its third attempt. Each turn that reaches its end says so in the agent's home. */
export function threeAttempts() {
  const agent = `
    n=$(echo "$1" | sed -n '1s/.*attempt \\([0-9]*\\) of.*/\\1/p'); n=\${n:-1}
    echo $$ >> ~/pids; mkdir -p src; echo $n > src/half-$n; sleep 0.15; echo $n > src/$n; echo $n >> ~/finished`;
  return new Project({
    'specs/x.yaml': spec({
      seed: { path: 'seed', preflight: { commands: ['echo ready > preflight.txt'] } },
      generator: shellAgent(agent),
      requiredFiles: ['src/2'],
      validators: { commands: 'c.json' },
    }),
    'c.json': commands({ build: 'echo $$ >> ~/pids; sleep 0.05; cat src/3' }),
  });
}

/** The process that holds the newest run, once there is one. */
export function loopPid(project: Project): number | undefined {
  const hasRun = project.exists('runs') && fs.readdirSync(project.path('runs')).some((name) => /^\d/.test(name));
  const locks =
    hasRun && project.exists(project.runDirectory, 'locks') ? fs.readdirSync(`${project.runDirectory}/locks`) : [];
  const last = locks
    .filter((name) => name.endsWith('.json'))
    .toSorted((a, b) => parseInt(a) - parseInt(b))
    .at(-1);
  return last ? JSON.parse(project.artifact(`locks/${last}`)).process.pid : undefined;
}

export function kill(...pids: (number | undefined)[]) {
  for (const pid of pids) if (pid && isAlive(pid)) process.kill(pid, 'SIGKILL');
}
