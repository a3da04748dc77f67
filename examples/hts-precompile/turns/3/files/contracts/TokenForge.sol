// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "TokenService.sol";

contract TokenForge {
    TokenService constant SERVICE = TokenService(address(0x167));
    int64 constant SUCCESS = 22;
    uint256 constant SUPPLY_KEY = 16;
    // A wallet sends HBAR with 18 decimals, but msg.value has 8.
    uint256 constant DEPOSIT = 20 * 1e8;

    event Minted(address indexed token, int64 amount, int64 supply);
    error Refused(int64 code);

    address[] private created;
    mapping(address => address) public creatorOf;

    function tokens() external view returns (address[] memory) {
        return created;
    }

    function createToken(string memory name, string memory symbol, int64 initialSupply) external payable {
        require(msg.value >= DEPOSIT, "Send at least 20 HBAR");
        TokenService.Token memory token;
        (token.name, token.symbol, token.treasury) = (name, symbol, address(this));
        token.keys = new TokenService.TokenKey[](1);
        token.keys[0].keyType = SUPPLY_KEY;
        token.keys[0].key.contractId = address(this);
        token.expiry = TokenService.Expiry(0, address(this), 90 days);

        (int64 code, address added) = SERVICE.createFungibleToken{value: msg.value}(token, initialSupply, 0);
        if (code != SUCCESS) revert Refused(code);
        created.push(added);
        creatorOf[added] = msg.sender;

        (bool isRefunded, ) = msg.sender.call{value: address(this).balance}("");
        require(isRefunded, "The refund failed");
    }

    function mint(address token, int64 amount) external {
        require(creatorOf[token] == msg.sender, "Only its creator may mint a token");
        (int64 code, int64 supply, ) = SERVICE.mintToken(token, amount, new bytes[](0));
        if (code != SUCCESS) revert Refused(code);
        emit Minted(token, amount, supply);
    }
}
