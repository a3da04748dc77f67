// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// The part of the token service's interface that creates and mints a fungible token.
interface TokenService {
    struct KeyValue {
        bool inheritAccountKey;
        address contractId;
        bytes ed25519;
        bytes ecdsa;
        address delegatableContractId;
    }

    struct TokenKey {
        uint256 keyType;
        KeyValue key;
    }

    struct Expiry {
        int64 second;
        address autoRenewAccount;
        int64 autoRenewPeriod;
    }

    struct Token {
        string name;
        string symbol;
        address treasury;
        string memo;
        bool hasFiniteSupply;
        int64 maxSupply;
        bool freezeDefault;
        TokenKey[] keys;
        Expiry expiry;
    }

    function createFungibleToken(Token memory token, int64 initialSupply, int32 decimals)
        external payable returns (int64 code, address created);

    function mintToken(address token, int64 amount, bytes[] memory metadata)
        external returns (int64 code, int64 supply, int64[] memory serialNumbers);
}
