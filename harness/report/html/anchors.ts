/** Columns and outcomes are counted from 0. */
export function validationAnchor(column: number): string {
  return `validation-${column + 1}`;
}

export function evidenceAnchor(column: number, outcome: number): string {
  return `${validationAnchor(column)}-check-${outcome + 1}`;
}

export function attemptAnchor(number: number): string {
  return `attempt-${number}`;
}
