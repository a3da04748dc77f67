import { appFiles, INSTALL, smokeFile } from '../app.js';
import type { Figure, Row } from '../figure.js';

const SOURCE = 'export const value = 1;\n'.repeat(40);

function times<Item>(length: number, item: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => item(index));
}

function tenfold(
  name: string,
  size: number,
  timeOf: (...args: [...Parameters<Row['measure']>, number]) => Promise<number>,
): Row {
  return {
    name,
    isMeasuredOnce: true,
    async measure(project): Promise<Figure[]> {
      const reference = await timeOf(project, size / 10);
      const work = `${size.toLocaleString('en')} ${name}, against a tenth`;
      return [{ work, reference, value: await timeOf(project, size), unit: 'ms', target: 10 }];
    },
  };
}

export const filesRow = tenfold('files', 50_000, (project, size) => {
  project.write(Object.fromEntries(times(size, (index) => [`src/${index % 500}/${index}.ts`, SOURCE])), 'app');
  const patterns = times(3, (index) => ({ name: `key-${index}`, pattern: `sk${index}-[A-Za-z0-9]{32}` }));
  return project.validate(project.spec('files', { forbiddenFiles: ['**/*.pem'], secretScan: { patterns } }), 'app');
});

export const assertionsRow = tenfold('assertions', 5000, (project, size) => {
  project.write(Object.fromEntries(times(size, (index) => [`${index}.ts`, SOURCE])), 'app');
  project.write({
    'static.json': { textAssertions: times(size, (index) => ({ file: `${index}.ts`, contains: ['value'] })) },
  });
  // A run, since only there does each assertion become a test.
  return project.harness([
    'run',
    project.spec('assertions', { seed: { path: 'app' }, validators: { static: 'static.json' } }),
  ]);
});

export const routesRow = tenfold('routes', 100, async (project, size) => {
  project.write(appFiles(), 'app');
  await project.time(['/bin/sh', '-c', `cd app && ${INSTALL}`]);
  project.write({ 'smoke.yaml': smokeFile(size) });
  return project.validate(project.spec('routes', { validators: { playwright: 'smoke.yaml' } }), 'app');
});
