import { Interface, type Result } from 'ethers/abi';
import { isSystemContract } from '../../contract-calls.js';
import { entityIdAt } from '../../units.js';
import type { Log, State } from '../state.js';

export const TOKEN_SERVICE = '0x0000000000000000000000000000000000000167';

/** Ends a system contract's call, with this as the revert reason. */
export class Revert extends Error {}

/** Solidity will not call an address with no code. This is never run. */
export function systemCodeAt(state: State, address: string): string | undefined {
  return isSystemContract(entityIdAt(address) ?? '') || state.findToken(address) ? '0xfe' : undefined;
}

export interface Answer {
  values: unknown[];
  logs?: Log[];
}

/** A contract that is written in TypeScript. The keys of `functions` are Solidity signatures. */
export function nativeContract<Context>(
  refuseUnknown: (selector: string) => never,
  functions: Record<string, (args: Result, context: Context) => Answer>,
): (data: string, context: Context, isStatic: boolean) => { output: string; logs: Log[]; isPayable: boolean } {
  const entries = Object.entries(functions).map(([signature, run]) => {
    const abi = new Interface([`function ${signature}`]);
    return { abi, fragment: abi.getFunction(signature.split('(')[0]!)!, run };
  });
  return (data, context, isStatic) => {
    const selector = data.slice(0, 10);
    const { abi, fragment, run } =
      entries.find((entry) => entry.fragment.selector === selector) ?? refuseUnknown(selector);
    if (isStatic && !fragment.constant) throw new Revert(`${fragment.name} changes state, and the call is static`);
    let args: Result;
    try {
      args = abi.decodeFunctionData(fragment, data);
      args.toArray(true);
    } catch {
      throw new Revert('ERROR_DECODING_PRECOMPILE_INPUT');
    }
    const { values, logs = [] } = run(args, context);
    return {
      output: abi.encodeFunctionResult(fragment, values),
      logs,
      isPayable: fragment.payable,
    };
  };
}
