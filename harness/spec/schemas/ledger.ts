import { z } from 'zod';
import { mistake, nearest, numeric, regularExpression, section, text } from '../fields.js';
import { entityId } from './chain.js';
import { TRANSACTION_TYPES } from './transaction-types.js';

const quantity = numeric(z.number().positive()).optional();
const movement = { to: entityId.optional(), amount: quantity, atLeast: quantity };

const selector = text.transform((value, context) =>
  /^0x[\da-f]{8}$/i.test(value)
    ? value.toLowerCase()
    : mistake(context, 'is not a function selector', 'Write its four bytes, as "0xa9059cbb".'),
);

const transactionType = text.transform((value, context) => {
  const name = value.replace(/[_\s]/g, '').toUpperCase();
  if (TRANSACTION_TYPES.includes(name)) return name;
  const meant = nearest(name, TRANSACTION_TYPES);
  const remedy = meant ? `Did you mean ${meant}?` : `Use the mirror node's name: ${TRANSACTION_TYPES.join(', ')}.`;
  return mistake(context, 'is no type of transaction', remedy);
});

/** What an assertion must leave on the ledger. Each part must be met by a successful transaction of the signer. */
export const ledgerSchema = section({
  transactionType: transactionType.optional(),
  topicMessage: section({ topicId: entityId.optional(), matches: regularExpression.optional() }).optional(),
  hbarTransfer: section(movement).optional(),
  tokenTransfer: section({ tokenId: entityId.optional(), ...movement }).optional(),
  contractResult: section({
    contractId: entityId.optional(),
    selector: selector.optional(),
    matches: regularExpression.optional(),
  }).optional(),
});

export type LedgerExpectation = z.output<typeof ledgerSchema>;
