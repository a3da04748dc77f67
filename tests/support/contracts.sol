// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Till {
    event Paid(address indexed payer, uint256 amount, string note);
    error TooLittle(int64 lacking);
    uint256 public count;

    function pay(string calldata note) external payable {
        require(msg.value > 0, "Pay something");
        count++;
        emit Paid(msg.sender, msg.value, note);
    }
    function refund() external payable { forward(msg.sender); }
    function forward(address to) public payable {
        (bool sent, ) = to.call{value: msg.value}("");
        require(sent);
    }
    function holdings() external view returns (uint256) { return address(this).balance; }
    function complain() external { count++; revert TooLittle(-5); }
    function spawn() external returns (address) { return address(new Coin()); }
    function tryCall(address target, bytes calldata data) external payable returns (bool ok, bytes memory output) {
        return target.call{value: msg.value}(data);
    }
}

contract Coin {
    event Transfer(address indexed from, address indexed to, uint256 value);
    mapping(address => uint256) public balanceOf;

    constructor() { balanceOf[msg.sender] = 1e24; }
    function transfer(address to, uint256 value) external returns (bool) {
        balanceOf[msg.sender] -= value;
        balanceOf[to] += value;
        emit Transfer(msg.sender, to, value);
        return true;
    }
}

interface TokenService {
    struct KeyValue { bool inherit; address contractId; bytes ed25519; bytes ecdsa; address delegatable; }
    struct TokenKey { uint256 keyType; KeyValue key; }
    struct Expiry { int64 second; address account; int64 period; }
    struct Token {
        string name; string symbol; address treasury; string memo; bool finite; int64 maxSupply; bool frozen;
        TokenKey[] keys; Expiry expiry;
    }
    function createFungibleToken(Token memory, int64, int32) external payable returns (int64, address);
    function mintToken(address, int64, bytes[] memory) external returns (int64, int64, int64[] memory);
    function associateToken(address, address) external returns (int64);
    function transferToken(address, address, address, int64) external returns (int64);
}

contract Mint {
    TokenService constant HTS = TokenService(address(0x167));
    address public token;

    constructor() payable {
        TokenService.Token memory fields;
        (fields.name, fields.symbol, fields.treasury) = ("Stamp", "STP", address(this));
        fields.keys = new TokenService.TokenKey[](1);
        fields.keys[0].keyType = 16;
        fields.keys[0].key.contractId = address(this);
        fields.expiry.period = 90 days;
        int64 code;
        (code, token) = HTS.createFungibleToken{value: msg.value}(fields, 100, 2);
        require(code == 22, code == 9 ? "No fee" : "Failed");
    }
    function mint(int64 amount) public returns (int64 code, int64 supply) {
        (code, supply, ) = HTS.mintToken(token, amount, new bytes[](0));
    }
    function mintOften(uint256 times) external { for (; times > 0; times--) mint(1); }
    function mintAndRevert() external { mint(1000); revert(); }
    function mintAndCatch() external { try this.mintAndRevert() {} catch {} }
    function move(address from, address to, int64 amount) external returns (int64) {
        return HTS.transferToken(token, from, to, amount);
    }
}
