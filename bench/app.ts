import { readFileSync } from 'node:fs';
import path from 'node:path';
import { REPO, type Files } from './project.js';

export const INSTALL = 'npm ci --prefer-offline --no-audit --no-fund';
export const SERVER = 'npm run dev -- --port {port} --strictPort';
export const COMMANDS = [
  { name: 'install', command: INSTALL },
  { name: 'typecheck', command: 'npm run typecheck', needs: ['install'], inputs: ['src', 'tsconfig.json'] },
  { name: 'build', command: 'npm run build', needs: ['install'], inputs: ['src', 'index.html'], outputs: ['dist'] },
];

export const RULES = {
  requiredFiles: ['src/main.tsx'],
  secretScan: { patterns: [{ name: 'key', pattern: 'sk-[A-Za-z0-9]{32}' }] },
};
export const VALIDATORS = { commands: 'commands.json', playwright: 'smoke.yaml' };

const PAGES = Array.from({ length: 10 }, (_, index) => index);

export function routePaths(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `/page/${index}`);
}

export function smokeFile(routes: number): object {
  return {
    server: { command: SERVER, needs: [], reloads: ['src', 'dist'] },
    independent: true,
    routes: routePaths(routes).map((route, index) => ({
      name: `page-${index}`,
      path: route,
      assertions: { visibleText: [`Page ${index % PAGES.length}`] },
    })),
  };
}

/** The files that `VALIDATORS` names. */
export function validatorFiles(): Files {
  return { [VALIDATORS.commands]: { commands: COMMANDS }, [VALIDATORS.playwright]: smokeFile(PAGES.length) };
}

/** A Vite and React app of ten pages, on the packages of the transfer example. */
export function appFiles(): Files {
  const borrowed = ['package.json', 'package-lock.json', 'tsconfig.json', 'index.html', '.gitignore'];
  const page = (index: number): string => `import { useState } from 'react';
export function Page${index}() {
  const [clicks, setClicks] = useState(0);
  return <main><h1>Page ${index} of the benchmark</h1><button onClick={() => setClicks(clicks + 1)}>{clicks} clicks</button></main>;
}
`;
  return {
    ...Object.fromEntries(
      borrowed.map((file) => [file, readFileSync(path.join(REPO, 'examples/transfer/seed', file), 'utf8')]),
    ),
    ...Object.fromEntries(PAGES.map((index) => [`src/Page${index}.tsx`, page(index)])),
    'src/main.tsx': `import { createRoot } from 'react-dom/client';
${PAGES.map((index) => `import { Page${index} } from './Page${index}.tsx';`).join('\n')}
const Page = [${PAGES.map((index) => `Page${index}`).join(', ')}][Number(location.pathname.at(-1)) || 0]!;
createRoot(document.getElementById('root')!).render(<Page />);
`,
  };
}
