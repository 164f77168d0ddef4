export { type Agent, type AgentRun, createAgent, installedPrograms, type RunOptions, writeFiles } from './agent.js';
export { AGENT_NAMES, type AgentName } from './profiles.js';
export * from './script.js';
