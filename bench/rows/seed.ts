import { appFiles, INSTALL } from '../app.js';
import type { Figure, Row } from '../figure.js';
import { GIT } from '../project.js';

export const seedRow: Row = {
  name: 'seed',
  async measure(project): Promise<Figure[]> {
    project.write(appFiles(), 'seed');
    await project.shell(`cd seed; git init -b main; git add .; ${GIT} commit -m Seed`);
    const seed = { repo: `${project.root}/seed`, ref: 'main', preflight: { commands: [INSTALL] } };
    const spec = project.spec('seed', { seed, requiredFiles: ['src/main.tsx'] });
    const seedOnce = async (): Promise<number> => {
      await project.harness(['run', spec]);
      return project.msBetween('run-started', 'seeded');
    };
    const reference = await seedOnce();
    return [{ work: 'Second seed, against the first', reference, value: await seedOnce(), unit: 'ms', target: 0.2 }];
  },
};
