import { slug } from '../system/text.js';
import type { AgentConfig } from './schemas/agent.js';
import type { MatrixKeys } from './schemas/matrix.js';

/** One combination of the matrix. What it leaves out is as the spec has it. */
export interface Cell {
  name: string;
  agent?: AgentConfig;
  model?: string;
  skills?: string[];
}

export interface Trial {
  name: string;
  cell: string;
  /** Within its cell, from 1. */
  number: number;
}

export function cellsOf({ matrix }: Pick<MatrixKeys, 'matrix'>): Cell[] {
  const axes: Cell[][] = [
    Object.entries(matrix.agents).map(([name, agent]) => ({ name, agent })),
    [...new Set(matrix.models)].map((model) => ({ name: slug(model), model })),
    Object.entries(matrix.skills).map(([name, skills]) => ({ name, skills })),
  ].filter((axis) => axis.length > 0);
  const cross = (cells: Cell[], axis: Cell[]): Cell[] =>
    cells.flatMap((cell) => axis.map((value) => ({ ...cell, ...value, name: `${cell.name}+${value.name}` })));
  return axes.length > 0 ? axes.reduce(cross) : [{ name: 'trial' }];
}

export function countTrials({ matrix, trials }: Omit<MatrixKeys, 'parallelTrials'>): number {
  const sizes = [Object.keys(matrix.agents).length, new Set(matrix.models).size, Object.keys(matrix.skills).length];
  if (trials === 1 && sizes.every((size) => size === 0)) return 0;
  return sizes.reduce((product, size) => product * (size || 1), trials);
}

/** Empty for a spec that is one plain run. The cells take turns, so that a matrix cut short is still balanced. */
export function trialsOf(keys: Omit<MatrixKeys, 'parallelTrials'>): Trial[] {
  if (countTrials(keys) === 0) return [];
  const cells = cellsOf(keys);
  return Array.from({ length: keys.trials }, (_, index) =>
    cells.map(({ name }) => ({ name: `${name}-${index + 1}`, cell: name, number: index + 1 })),
  ).flat();
}
