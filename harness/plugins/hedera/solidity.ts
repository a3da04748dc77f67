import { ethersAbi } from './ethers-abi.js';

/** Of `Transfer(address,address,uint256)`. */
export const TRANSFER_TOPIC = '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef';

export function encodeRevertReason(reason: string): string {
  return new (ethersAbi().Interface)([]).encodeErrorResult('Error', [reason]);
}

/** Revert data in words. The mirror also has plain text here, and a custom error cannot be named without its ABI. */
export function describeRevert(data: string): string {
  if (!/^0x([\da-f]{2})*$/i.test(data)) return data;
  if (data === '0x') return '';
  const { reason } = ethersAbi().AbiCoder.getBuiltinCallException('call', {}, data);
  if (reason) return reason;
  const words = data.slice(10).match(/.{64}/g) ?? [];
  const shown = words.map((word) =>
    /^(0{40}|f{40})/.test(word) ? BigInt.asIntN(256, BigInt(`0x${word}`)) : `0x${word.replace(/^0{24}/, '')}`,
  );
  return `the custom error ${data.slice(0, 10)}(${shown.join(', ')})`;
}
