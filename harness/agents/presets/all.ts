// Each is exported under its name in `spec/schemas/presets.ts`.
export { claude } from './claude.js';
export { codex } from './codex.js';
export { cursor } from './cursor.js';
export { gemini } from './gemini.js';
export { opencode } from './opencode.js';
