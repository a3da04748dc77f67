import { askFacilitator } from './facilitator.js';

export async function collect(payment) {
  const { isValid, invalidReason } = await askFacilitator('/verify', payment);
  const transaction = `${payment.paymentRequirements.extra.feePayer}@${(Date.now() / 1000).toFixed(9)}`;
  return { success: isValid, errorReason: invalidReason, transaction };
}
