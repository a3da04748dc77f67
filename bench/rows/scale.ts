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
    async measure(site): Promise<Figure[]> {
      const reference = await timeOf(site, size / 10);
      const work = `${size.toLocaleString('en')} ${name}, against a tenth`;
      return [{ work, reference, value: await timeOf(site, size), unit: 'ms', target: 10 }];
    },
  };
}

export const filesRow = tenfold('files', 50_000, (site, size) => {
  site.write(Object.fromEntries(times(size, (index) => [`src/${index % 500}/${index}.ts`, SOURCE])), 'app');
  const patterns = times(3, (index) => ({ name: `key-${index}`, pattern: `sk${index}-[A-Za-z0-9]{32}` }));
  return site.validate(site.spec('files', { forbiddenFiles: ['**/*.pem'], secretScan: { patterns } }), 'app');
});

export const assertionsRow = tenfold('assertions', 5000, (site, size) => {
  site.write(Object.fromEntries(times(size, (index) => [`${index}.ts`, SOURCE])), 'app');
  site.write({
    'static.json': { textAssertions: times(size, (index) => ({ file: `${index}.ts`, contains: ['value'] })) },
  });
  // A run, since only there does each assertion become a test.
  return site.harness([
    'run',
    site.spec('assertions', { seed: { path: 'app' }, validators: { static: 'static.json' } }),
  ]);
});

export const routesRow = tenfold('routes', 100, async (site, size) => {
  site.write(appFiles(), 'app');
  await site.time(['/bin/sh', '-c', `cd app && ${INSTALL}`]);
  site.write({ 'smoke.yaml': smokeFile(size) });
  return site.validate(site.spec('routes', { validators: { playwright: 'smoke.yaml' } }), 'app');
});
