import { z } from 'zod';
import { loadPlugin } from '../../plugins/index.js';
import { messageOf } from '../../system/abort.js';
import { list } from '../parse/fields.js';
import type { Problem } from '../parse/problems.js';
import { projectPath } from '../parse/project-paths.js';

/** Loads the spec's `plugins` before the rest is parsed, since they add keys. Gives the files that did load. */
export function loadPlugins(data: object, root: string, ownKeys: string[], problems: Problem[]): string[] {
  const written = Object.entries(data).find(([key]) => key.toLowerCase() === 'plugins')?.[1];
  const taken = new Set(ownKeys);
  return (list(projectPath(root, 'file')).safeParse(written).data ?? []).filter((file) => {
    try {
      const keys = Object.keys(loadPlugin(file).keys?.(z) ?? {});
      const clash = keys.find((key) => taken.has(key));
      if (clash) throw new Error(`the key "${clash}" is taken`);
      for (const key of keys) taken.add(key);
      return true;
    } catch (error) {
      const remedy =
        'Its default export must be a plugin, and it must have no top-level await. See docs/guides/plugins.md.';
      problems.push({ file, line: 1, message: `The plugin cannot be loaded: ${messageOf(error)}.`, remedy });
      return false;
    }
  });
}
