// The settings, variables and limits, as the command reference and the man page list them.
import { DAY, formatBytes, LIMITS } from '../../limits.js';

type Rows = [term: string, meaning: string][];

/** The keys of git's config, which belong to one machine. */
export const SETTINGS: Rows = [
  [
    'handoff.agent',
    'An agent for run and plan, as NAME or NAME:SLOTS. Repeatable, the preferred one first. The default is those that are installed and logged in.',
  ],
  [
    'handoff.target',
    "The branch that work lands on. The default is the home remote's default branch, or else main, master or trunk.",
  ],
  [
    'handoff.executeFrom',
    "A key, by name or fingerprint, whose tasks run and land may take beside this machine's own. Repeatable. The default is every trusted key.",
  ],
  ['handoff.worktrees', "The folder of agents' worktrees. The default is PROJECT.worktrees, beside the project."],
  ['handoff.scratch', 'The folder of the checkouts for checks. The default is PROJECT.worktrees too.'],
  ['handoff.passEnv', 'A secret-looking variable that agents and checks get as it is. Repeatable.'],
  ['handoff.sandbox', 'on, the default, or off.'],
  [
    'handoff.sandboxRead',
    'One more file, folder or socket that the sandbox shows. Repeatable. It starts with / or ~/, and must exist. No setting shows the signing key.',
  ],
  [
    'handoff.sandboxWrite',
    "One more file or folder that confined programs can change. Repeatable. No setting makes the repository's git folder writable.",
  ],
  [
    'handoff.sandboxCommand',
    "Your own wrapper and its arguments, in place of the built-in sandbox. No shell reads it. A relative path means the file in your own checkout, never the worker's copy.",
  ],
  ['handoff.remote', 'The home remote. Set it with init --remote, also after renaming the remote.'],
  [
    'handoff.refPrefix',
    "The folder of the store's refs at the remote. The default is refs/handoff/. For a host that takes only branches, use refs/heads/handoff/.",
  ],
  [
    'handoff.email',
    "The address on the store's commits. The default is git-handoff@invalid. Commits that a remote has had keep theirs, so a shared store needs an exemption to move to a host with a rule on addresses.",
  ],
  [
    'handoff.autoPush',
    "Whether git push carries the store. The default is true. The pre-push hook's checks run either way.",
  ],
  [
    'handoff.timeout',
    "The seconds allowed for each fetch or push. The default is 60. The remote's reports must arrive within it before this clone can read them or send its own.",
  ],
  ['handoff.hookTimeout', 'The seconds that the pre-push hook may spend on the remote in all. The default is 15.'],
  [
    'handoff.pushesPerMinute',
    'How many pushes a run may make in a minute, or 0 for no limit. The default is 6 at github.com, and no limit elsewhere.',
  ],
  ['handoff.checkpoints', 'Whether to use and make checkpoints. The default is true.'],
  [
    'handoff.checkpointEvery',
    'How many envelopes may follow the latest checkpoint. The default is 1,000, or a fiftieth of the ledger if that is more.',
  ],
  [
    'handoff.forge',
    "The kind of git host: github, gitlab, gitea or forgejo. With none, no pull requests are opened. The default comes from the remote's address.",
  ],
  ['handoff.forgeUrl', "The repository's web page, where the remote's address does not lead to it."],
  ['handoff.publish', 'A branch that each sync publishes the board to. publish --follow sets it.'],
  [
    'handoff.boardUrl',
    "The board's web address that status prints, with {commit} for the ledger's commit. The default comes from the remote's address.",
  ],
  [
    'handoff.runner.NAME.type',
    'Which known agent NAME is, such as codex, or acp for one that speaks the Agent Client Protocol.',
  ],
  [
    'handoff.runner.NAME.command',
    'With a type, the program to use for it. Without one, your own program. No shell runs it.',
  ],
  ['handoff.runner.NAME.args', 'More options for the program.'],
  [
    'handoff.runner.NAME.allow',
    'More commands that the agent may run where there is no sandbox, by their first words, with commas between.',
  ],
  ['handoff.runner.NAME.allowApiKey', 'Whether it may use an API key. The default is false.'],
  ['handoff.runner.NAME.relayTools', "Whether it keeps its tools in a relay's stage. The default is false."],
  ['handoff.runner.NAME.like', 'A known agent whose login, settings and hosts it gets in the sandbox.'],
  [
    'handoff.runner.NAME.loginFiles',
    'A file or folder in your home folder, of which it gets a copy in the sandbox. Repeatable.',
  ],
  ['handoff.runner.NAME.passEnv', 'A secret variable that this agent gets, and no check or other agent. Repeatable.'],
  ['handoff.runner.NAME.network', 'A host that it may reach where the policy limits the network. Repeatable.'],
  ['handoff.runner.NAME.authMethod', 'For an ACP agent that must be told how to log in, the id of that method.'],
];

/** The keys of .handoffconfig, which belong to the project. */
export const POLICY_SETTINGS: Rows = [
  ['handoff.require', 'A command that every task must pass. Repeatable.'],
  ['handoff.setup', 'A command that prepares a checkout, such as by installing dependencies. Repeatable.'],
  ['handoff.keep', 'An ignored path that stays between checks. Repeatable.'],
  ['handoff.tests', 'A path that counts as a test, beside the usual names. Repeatable.'],
  ['handoff.protect', 'A path where only a person may approve a change. Repeatable.'],
  [
    'handoff.network',
    'A host that confined code may reach, on every port unless one is given. Repeatable. With none, the network is open.',
  ],
  ['handoff.approvals', 'How many approvals every submission needs. The default is 0.'],
  ['handoff.reviewer', 'The name of a key that may approve. Repeatable. The default is any worker but the submitter.'],
  ['handoff.method', "squash, the default, or rebase, which keeps each task's commits."],
  ['handoff.automerge', 'Whether run and land merge a pull request that lacks nothing. The default is false.'],
];

/** The variables that this program sets for the programs that it starts. */
export const GIVEN_VARIABLES: Rows = [
  ['GIT_HANDOFF_TASK', "For an agent under run, its task's name."],
  ['GIT_HANDOFF_SLOT', 'For an agent under run, a small number from which to derive ports.'],
  ['GIT_HANDOFF_ROLE', 'For your own program: worker, reviewer, planner or validator.'],
  ['GIT_HANDOFF_ACCESS', 'For your own program: write, read or none, which it must keep to.'],
  ['GIT_HANDOFF_BUDGET_USD', 'For your own program, what it may spend under a cap on cost.'],
  ['GIT_HANDOFF_RELAY', "In a relay, the relay's id."],
  ['GIT_HANDOFF_STAGE', "In a relay, the stage's id."],
  ['GIT_HANDOFF_MAX_ROUNDS', 'In a relay, the bound on model requests, which the program must keep to.'],
  ['GIT_HANDOFF_NOTES', "In a relay, a file whose text goes into the program's private checkpoint."],
  ['GIT_HANDOFF_MARKS', 'A mark by which the processes that a program started are found and ended.'],
  [
    'GIT_HANDOFF_DIGESTS',
    "For an agent, the length, a hash and up to four first characters of each secret variable's value, so that its commands can refuse one that it finds in a file.",
  ],
  ['GIT_HANDOFF_SANDBOX_WORKTREE', 'For a wrapper, the root of the worktree.'],
  ['GIT_HANDOFF_SANDBOX_WRITE', 'For a wrapper, the paths that must be writable.'],
  ['GIT_HANDOFF_SANDBOX_READ', "For a wrapper, the paths that must be readable, with this machine's toolchains."],
  ['GIT_HANDOFF_SANDBOX_HIDE', 'For a wrapper, the paths that should be hidden.'],
  ['GIT_HANDOFF_SANDBOX_HOSTS', 'For a wrapper, the allowed hosts. It is empty if the network is open.'],
  ['GIT_HANDOFF_SANDBOX_VARIABLES', "For a wrapper, the names of the command's variables."],
];

export const LIMIT_ROWS: Rows = [
  ['Title', formatBytes(LIMITS.title)],
  ['Task id', '100 characters'],
  ['Agent name, label or operation id', '200 characters'],
  ['Labels, dependencies or required commands of a task', `${LIMITS.listItems} each`],
  ['Command line', formatBytes(LIMITS.commandLine)],
  ['Body, note, reason, result or entry of memory', formatBytes(LIMITS.text)],
  ['Goal', formatBytes(LIMITS.goal)],
  [
    'Handoff context',
    `${formatBytes(LIMITS.context)} in all, ${formatBytes(LIMITS.contextString)} a string, and ${LIMITS.listItems} items a list`,
  ],
  [
    'Brief',
    `${LIMITS.brief} bytes, or four times that under run. The task and people's words always arrive whole, unless --budget is given.`,
  ],
  ['Changed paths in a handoff', `The first ${LIMITS.changedPaths} are listed, and the rest counted`],
  ['Claim', `${LIMITS.claimMs / DAY} days`],
  [
    'Report',
    `${formatBytes(LIMITS.report)}, at which the command is stopped. Over ${formatBytes(LIMITS.sharedReport)}, it stays on this machine.`,
  ],
  ['Imported plan', formatBytes(LIMITS.importedPlan)],
  ['Export of beads', `${formatBytes(LIMITS.importedFile)}, and ${LIMITS.importedLines} lines`],
  ['One line of an import', formatBytes(LIMITS.importedLine)],
  ['JSON', `${LIMITS.jsonDepth} levels, and ${LIMITS.jsonValues} values`],
  ['Policy', formatBytes(LIMITS.policy)],
  [
    'Relay',
    `200 stages, ${formatBytes(LIMITS.text)} for the task file or a reply, and ${formatBytes(LIMITS.relayExport)} for an export`,
  ],
  [
    'The board as one file',
    '2000 tasks of each list, the titles of 20000 more, the first and last 32 KiB of a report, and 16 MiB of reports',
  ],
  ['Event for the agent hook', formatBytes(LIMITS.hookEvent)],
];
