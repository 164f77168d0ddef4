/** The verbs by which a worker writes the store. None runs another command, so an agent may use them without asking. */
export const WORKER_VERBS: string[] = `abandon add block claim close done edit memory note reconcile recover redirect
  release renew reopen resume submit sync wait yield`.split(/\s+/);
