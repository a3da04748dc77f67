import type { Transaction } from 'ethers/transaction';

export interface Account {
  id: string;
  /** A public key as hex, or a contract's own id. A hollow account has none until it first signs. */
  key?: string;
  evmAddress?: string;
  nonce?: number;
  /** A contract's runtime bytecode. */
  code?: string;
  /** How many tokens it takes without being asked; negative for any number. */
  maxAssociations: number;
  usedAssociations?: number;
  memo?: string;
  tokens: Set<string>;
  createdAt: bigint;
  deletedAt?: bigint;
}

export interface Topic {
  id: string;
  memo: string;
  submitKey?: string | null;
  createdAt: bigint;
}

export interface Token {
  id: string;
  name: string;
  symbol: string;
  decimals: number;
  treasury: string;
  memo: string;
  isNft: boolean;
  initialSupply: bigint;
  /** 0 if there is none. */
  maxSupply: bigint;
  /** By their field in the transaction, such as `supplyKey`. */
  keys: Record<string, string | undefined>;
  createdAt: bigint;
}

export interface Nft {
  token: string;
  serial: bigint;
  /** None once it is burnt. */
  owner?: string;
  spender?: string;
  metadata: Buffer;
  createdAt: bigint;
}

/** An NFT as a transaction left it. `from` owned it before. */
export type NftChange = Nft & { from?: string; isApproval?: boolean };

/** Of HBAR where there is no token. For all of an owner's NFTs of a token, the amount is 1. */
export interface Allowance {
  owner: string;
  spender: string;
  token?: string;
  amount: bigint;
  granted: bigint;
}

export interface StoredFile {
  keys: string[];
  contents: Buffer;
}

/** HBAR in tinybars, where there is no token. */
export interface Movement {
  account: string;
  amount: bigint;
  token?: string;
  isApproval?: boolean;
}

export interface Message {
  base64: string;
  sequenceNumber: number;
  chunk?: { number: number; total: number; payer: string; validStart: bigint };
}

/** What a transaction did. */
export interface Effect {
  entityId?: string;
  movements?: Movement[];
  nfts?: NftChange[];
  /** As they now stand. */
  allowances?: Allowance[];
  /** How many were made automatically. */
  associations?: number;
  message?: Message;
  receipt?: object;
}

export interface Log {
  address: string;
  contractId?: string;
  topics: string[];
  data: string;
}

/** A wallet's transaction, or the like of one for the SDK's. */
export type EthereumTransaction = Pick<
  Transaction,
  | 'hash'
  | 'type'
  | 'chainId'
  | 'from'
  | 'to'
  | 'nonce'
  | 'data'
  | 'value'
  | 'gasLimit'
  | 'gasPrice'
  | 'maxFeePerGas'
  | 'maxPriorityFeePerGas'
  | 'accessList'
  | 'signature'
>;

/** What the EVM made of a transaction. */
export interface ContractCall {
  transaction: EthereumTransaction;
  senderId: string;
  /** Of what was called or created. */
  address: string;
  createdIds: string[];
  gasUsed: bigint;
  output: string;
  logs: Log[];
  bloom: string;
}

export interface Entry extends Effect {
  id: string;
  /** Set on a child, which has its parent's id. */
  parent?: { at: bigint; nonce: number };
  call?: ContractCall;
  payer: string;
  at: bigint;
  name: string;
  memo: string;
  hash?: Buffer;
  result: string;
  fee: bigint;
  movements: Movement[];
}
