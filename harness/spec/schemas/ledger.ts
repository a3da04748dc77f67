import { z } from 'zod';
import { mistake, numeric, regularExpression, section, text } from '../fields.js';
import { entityId } from './chain.js';

const quantity = numeric(z.number().positive()).optional();
const movement = { to: entityId.optional(), amount: quantity, atLeast: quantity };

const selector = text.transform((value, context) =>
  /^0x[\da-f]{8}$/i.test(value)
    ? value.toLowerCase()
    : mistake(context, 'is not a function selector', 'Write its four bytes, as "0xa9059cbb".'),
);

/** What an assertion must leave on the ledger. Each part must be met by a successful transaction of the signer. */
export const ledgerSchema = section({
  transactionType: text.transform((name) => name.replace(/[_\s]/g, '').toUpperCase()).optional(),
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
