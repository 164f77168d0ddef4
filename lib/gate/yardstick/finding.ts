/** A reason to hold a change that needs no run to be known. */
export interface Finding {
  rule: 'tests-removed' | 'script-changed';
  /** A clause for the reviewer, such as "it takes tests away: ...". */
  reason: string;
  paths: string[];
}
