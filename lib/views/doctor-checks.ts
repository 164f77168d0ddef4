import { asHandoffError } from '../errors.js';
import type { DoctorCheck } from '../generated/types.js';

export function ok(name: string, message: string): DoctorCheck {
  return { name, status: 'ok', message, remedy: null };
}

export function warn(name: string, message: string, remedy: string): DoctorCheck {
  return { name, status: 'warn', message, remedy };
}

export function fail(name: string, message: string, remedy: string): DoctorCheck {
  return { name, status: 'fail', message, remedy };
}

/** A check that cannot be carried out has failed, and the others still run. */
export async function orFail(
  name: string,
  check: () => DoctorCheck[] | Promise<DoctorCheck[]>,
): Promise<DoctorCheck[]> {
  try {
    return await check();
  } catch (error) {
    const cause = asHandoffError(error);
    if (!cause) throw error;
    return [fail(name, cause.message, cause.hint ?? 'correct that, and run this again')];
  }
}
