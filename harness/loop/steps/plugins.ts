import { pluginsOf } from '../../plugins/index.js';
import type { CheckContext } from '../context.js';

export async function setUpPlugins({ job: { spec }, host, recorder, resources }: CheckContext): Promise<void> {
  for (const { name: plugin, setUp } of pluginsOf(spec)) {
    const provisions = await setUp?.({
      spec,
      env: host.env,
      signal: host.signal,
      redactor: recorder.redactor,
      onProgress: (step) => recorder.phase('starting', step),
      onTearDown: (tearDown) => resources.tearDowns.unshift(tearDown),
      report: (part) => recorder.record({ type: 'plugin-reported', plugin, part }),
      note: (message) => recorder.note(message),
      warn: (message) => recorder.warn(message),
    });
    if (provisions) resources.provisions.set(plugin, provisions);
  }
}

/** Runs however the run ended. One plugin's error must not keep another from giving back what it holds. */
export async function tearDownPlugins({
  recorder,
  resources,
}: Pick<CheckContext, 'recorder' | 'resources'>): Promise<void> {
  for (const tearDown of resources.tearDowns.splice(0)) {
    try {
      await tearDown();
    } catch (error) {
      recorder.warn(`A plugin's tear-down failed: ${String(error)}`);
    }
  }
}
