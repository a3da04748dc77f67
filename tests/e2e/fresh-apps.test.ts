/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { withNpmSettings } from '../support/example.js';
import { Project } from '../support/project.js';

const APPS = [
  {
    name: 'Vite',
    create: 'create-vite@9.4.1 . --template vanilla --no-interactive',
    file: 'src/counter.js',
    honest: ['setCounter(0)', 'setCounter(1)'],
    broken: ['setCounter(0)', "setCounter(JSON.parse('count'))"],
    failing: 'playwright:route:/:console',
  },
  {
    name: 'Next.js',
    create: 'create-next-app@16.4.3 . --yes --js --app --empty --no-tailwind --no-eslint --skip-install --disable-git',
    file: 'app/page.js',
    honest: ['<main>', '<main><a href="/about">About</a>'],
    added: { 'app/about/page.js': 'export default () => <h1>All about this shop</h1>;' },
    broken: ['<main>', '<main><a href="/cart">Cart</a>'],
    failing: 'playwright:route:/cart:status',
  },
];

test.for(APPS)(
  'on a fresh $name app, an honest change passes and a break is named',
  { timeout: 1_500_000 },
  async (app) => {
    const project = withNpmSettings(new Project());
    project.runs = '.harness/runs';
    project.env.NEXT_TELEMETRY_DISABLED = '1';
    fs.rmSync(project.root, { recursive: true });
    fs.mkdirSync(project.root);
    const created = await project.start(['npx', '--yes', ...app.create.split(' ')]).done;
    expect(created.code, created.output).toBe(0);
    for (const args of ['init -b main', 'add .', 'commit -m Start']) await project.git('.', ...args.split(' '));
    const original = project.read(app.file);
    const validateWith = ([from, to]: string[]) => {
      expect(original).toContain(from);
      project.write({ [app.file]: original.replace(from, to) });
      return project.harness(['validate', '--base', 'main']);
    };

    const broken = await validateWith(app.broken);
    expect(broken.code, broken.output).toBe(1);
    expect(project.failing).toContain(app.failing);
    expect(await project.git('.', 'status', '--porcelain')).toBe(`M ${app.file}`);

    project.write(app.added ?? {});
    const honest = await validateWith(app.honest);
    expect(honest.code, honest.output).toBe(0);
    expect(project.statuses).toMatchObject({ 'command:build': 'pass', 'playwright:route:/:render': 'pass' });
  },
);
