import { expect, test } from 'vitest';
import { reportPartSchema } from '../../harness/model/report-part.js';

test("a number in a plugin's table is shown as text, and a wrong cell is told what it may be", () => {
  expect(reportPartSchema.parse({ table: [['lines', 12]] }).table).toEqual([['lines', '12']]);
  expect(() => reportPartSchema.parse({ table: [[null]] })).toThrow('A cell is text, a number');
});
