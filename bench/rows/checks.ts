import { appFiles, INSTALL, RULES, smokeFile, VALIDATORS } from '../app.js';
import type { Figure, Row } from '../figure.js';
import { cleanRoomMs } from '../project.js';
import { timeBaseline } from '../time-baseline.js';

export const validateRow: Row = {
  name: 'validate',
  async measure(project): Promise<Figure[]> {
    const { wholeMs, commandsMs } = await timeBaseline(project);
    const first = await project.validate(project.spec('whole', { ...RULES, validators: VALIDATORS }), 'app');
    const part = project.spec('part', { ...RULES, validators: { commands: VALIDATORS.commands } });
    // With no server it works in place, where nothing has run yet.
    await project.validate(part, 'app');
    const again = await project.validate(part, 'app');
    return [
      { work: 'First validation', value: first, reference: wholeMs, unit: 'ms', target: 0.9 },
      { work: 'Unchanged workspace, Tiers 0-1', value: again, reference: commandsMs, unit: 'ms', target: 0.1 },
    ];
  },
};

export const repairRow: Row = {
  name: 'repair',
  async measure(project): Promise<Figure[]> {
    const { wholeMs: reference } = await timeBaseline(project);
    project.write({ 'static.json': { textAssertions: [{ file: 'src/Page0.tsx', contains: ['// turn\n// turn'] }] } });
    const keys = { ...RULES, seed: { path: 'app' }, validators: { ...VALIDATORS, static: 'static.json' } };
    // No real agent answers within the second that it takes to open new tabs.
    await project.harness(['run', project.spec('repair', keys, 'sleep 3; echo "// turn" >> src/Page0.tsx')]);
    const cleanRoom = cleanRoomMs(project.lastEvent('checked'));
    const checks = project.msBetween('turn-returned', 'checked') - cleanRoom;
    return [
      { work: 'Checks of a repair attempt', value: checks, reference, unit: 'ms', target: 0.5 },
      { work: 'The clean room, once a run', value: cleanRoom, reference, unit: 'ms' },
    ];
  },
};

export const missingTextRow: Row = {
  name: 'missing-text',
  async measure(project): Promise<Figure[]> {
    project.write(appFiles(), 'app');
    project.write({ 'smoke.yaml': smokeFile(1) });
    const keys = {
      seed: { path: 'app', preflight: { commands: [INSTALL] } },
      validators: { playwright: 'smoke.yaml' },
    };
    const agent =
      'sleep 3; sed "s/<h1>Page/<h1>Leaf/; t; s/<h1>Leaf/<h1>Page/" src/Page0.tsx > next; mv next src/Page0.tsx; date >> turns';
    await project.harness(['run', project.spec('missing', keys, agent)]);
    const [failing, passing] = project.events('checked');
    const reference = passing!.validation!.playwrightGate!.durationMs;
    return [
      {
        work: 'A route that lacks its text, with its retry',
        value: failing!.durationMs!,
        reference,
        unit: 'ms',
        target: 3,
      },
    ];
  },
};
