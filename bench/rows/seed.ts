import { appFiles, INSTALL } from '../app.js';
import type { Figure, Row } from '../figure.js';

export const seedRow: Row = {
  name: 'seed',
  async measure(site): Promise<Figure[]> {
    site.write(appFiles(), 'seed');
    const commit = 'git -c user.name=bench -c user.email=bench@localhost -c commit.gpgSign=false commit -m Seed';
    await site.time(['/bin/sh', '-c', `cd seed && git init -b main && git add . && ${commit}`]);
    const seed = { repo: `${site.root}/seed`, ref: 'main', preflight: { commands: [INSTALL] } };
    const spec = site.spec('seed', { seed, requiredFiles: ['src/main.tsx'] });
    const seedOnce = async (): Promise<number> => {
      await site.harness(['run', spec]);
      return site.msBetween('run-started', 'seeded');
    };
    const reference = await seedOnce();
    return [{ work: 'Second seed, against the first', reference, value: await seedOnce(), unit: 'ms', target: 0.2 }];
  },
};
