import { askFacilitator } from './facilitator.js';

export async function collect(payment) {
  const { isValid, invalidReason } = await askFacilitator('/verify', payment);
  return isValid ? askFacilitator('/settle', payment) : { success: false, errorReason: invalidReason };
}
