import type { Agent } from '../descriptor.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { pi } from './pi.js';

export const KNOWN: Agent[] = [claude, codex, pi];
