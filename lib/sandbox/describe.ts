// Says what is confined and how, for `doctor` and `run --dry-run`.
import { asHandoffError } from '../errors.js';
import type { DoctorCheck, SandboxPlan } from '../generated/types.js';
import { passedVariables } from '../launcher/environment.js';
import type { Context } from '../ledger/context.js';
import { knownPolicy } from '../project/policy.js';
import { sandboxText } from '../views/sandbox-text.js';
import { findBackend } from './availability.js';
import { cachesFolder } from './furnish.js';
import { isSandboxOn, sandboxSettings } from './settings.js';

/** `network` is the policy's. */
export async function describeSandbox(context: Context, network: string[]): Promise<SandboxPlan> {
  const { repository } = context;
  const plan: SandboxPlan = { by: null, obstacle: null, network: [], readable: [], writable: [], variables: [] };
  if (!isSandboxOn(context)) return plan;
  const { readable, writable } = sandboxSettings(context);
  try {
    plan.by = (await findBackend(context, network.length > 0)).name;
  } catch (cause) {
    const error = asHandoffError(cause);
    if (error?.code !== 'no-sandbox') throw cause;
    plan.obstacle = { message: error.message, remedy: error.hint ?? '' };
  }
  return {
    ...plan,
    network,
    readable,
    writable: [cachesFolder(repository), ...writable],
    variables: passedVariables(repository),
  };
}

/** Only `run` needs a sandbox, so a machine without one is warned and does not fail. */
export async function sandboxCheck(context: Context): Promise<DoctorCheck> {
  const name = 'sandbox';
  // A policy that cannot be read has a check of its own.
  const policy = await knownPolicy(context).catch(() => null);
  try {
    const plan = await describeSandbox(context, policy?.network ?? []);
    if (plan.obstacle) return { name, status: 'warn', ...plan.obstacle };
    return { name, status: 'ok', message: sandboxText(plan).join('; '), remedy: null };
  } catch (cause) {
    const error = asHandoffError(cause);
    if (!error) throw cause;
    return { name, status: 'fail', message: error.message, remedy: error.hint ?? "mend it with 'git config'" };
  }
}
