// A sandbox's copy of the user's login. While the agent works, a refresh on either side is carried to the other, and so
// to the other slots. The copy is deleted when the agent ends, or else by the next run.
import { lstatSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring, readFileIfPresent, removeTree, savePrivateFile } from '../../../files.js';
import type { Environment } from '../../../git/git.js';
import { every } from '../../../ticker.js';
import type { Fields } from '../../descriptor.js';
import { objectIn } from '../runner.js';
import { changeLogin, type LoginStore, readLogin } from './login-store.js';
import type { LoginFile } from './needs.js';
import { shareOf, tokensIn, withRefreshed } from './refresh.js';
import { readUntrusted } from './untrusted-file.js';

/** It is saved where the sandbox cannot reach it. */
interface Loan {
  file: LoginFile;
  store: LoginStore;
  /** The sandbox's file. */
  path: string;
  given: Fields;
}

const POLL_MS = 250;
/** Every so many looks read the logins even if their files seem unchanged, as a keychain or a lock shows in no file's time. */
const FULL_LOOK_EVERY = 10;
const CLOSING_TRIES = 25;

const open = new Set<LoginCopy>();

export class LoginCopy {
  /** Whether the login was refreshed elsewhere while this copy was in use. */
  wasOvertaken = false;
  /** Every token that the copy is known to have held. */
  private readonly tokens = new Set<string>();
  private readonly record: string;
  private readonly loan: Loan;
  private stopWatching: (() => void) | undefined;

  private constructor(record: string, loan: Loan) {
    this.record = record;
    this.loan = loan;
  }

  /** `record` is a path for what a later run needs if this one is killed. */
  static make(record: string, file: LoginFile, store: LoginStore, path: string): LoginCopy {
    LoginCopy.syncAll();
    const copy = new LoginCopy(record, { file, store, path, given: {} });
    removeTree(path);
    copy.give();
    copy.wasOvertaken = false;
    copy.watch();
    open.add(copy);
    return copy;
  }

  /** The copy that a killed run has left, if any. It only remains to close it. */
  static leftAt(record: string): LoginCopy | undefined {
    const loan = objectIn<Loan>(readFileIfPresent(record)?.toString() ?? '');
    return loan && new LoginCopy(record, loan);
  }

  private static syncAll(): void {
    for (const copy of open) copy.trySync();
  }

  /** Those tokens as secret variables, so that a text can be checked for them. */
  asVariables(): Environment {
    return Object.fromEntries([...this.tokens].map((token, index) => [`LOGIN_${index + 1}_TOKEN`, token]));
  }

  /** Throws if a refreshed login cannot be saved. The copy then stays, for the next run to try again. */
  async close(): Promise<void> {
    this.stopWatching?.();
    open.delete(this);
    LoginCopy.syncAll();
    for (let tries = 1; !this.takeBack(); tries++) {
      if (tries === CLOSING_TRIES) throw new Error(`'${this.loan.store.path}' is locked`);
      await sleep(POLL_MS);
    }
    this.give();
    removeTree(this.loan.path);
    rmSync(this.record, { force: true });
  }

  private watch(): void {
    const paths = [this.loan.path, this.loan.store.path];
    let seen = '';
    let looks = 0;
    this.stopWatching = every(POLL_MS, () => {
      const state = paths.map((path) => ignoring([], () => lstatSync(path, { throwIfNoEntry: false })?.ctimeMs)).join();
      if (state !== seen || ++looks % FULL_LOOK_EVERY === 0) this.trySync();
      seen = state;
    });
  }

  private trySync(): void {
    try {
      if (this.takeBack()) this.give();
    } catch {
      // The next look tries again, and closing reports a failure that lasts.
    }
  }

  private inside(): Fields {
    return objectIn<Fields>(readUntrusted(this.loan.path) ?? '') ?? {};
  }

  /** Says false if the user's login is locked. */
  private takeBack(): boolean {
    const { file, store, given } = this.loan;
    const inside = this.inside();
    const refreshed = (user: Fields): Fields => withRefreshed(file, { user, given, inside }, Date.now());
    const user = readLogin(store);
    return !user || refreshed(user) === user || changeLogin(store, refreshed);
  }

  private give(): void {
    const { file, store, path, given } = this.loan;
    const user = readLogin(store);
    const share = user && shareOf(file, user);
    if (!share || JSON.stringify(share) === JSON.stringify(given)) return;
    const tokens = tokensIn(file, share);
    const inside = this.inside();
    const isBehind = String(tokens) !== String(tokensIn(file, inside));
    const isFirst = Object.keys(given).length === 0;
    // A change that brings no new token must not replace one that the agent has got since it was last looked at.
    if (isFirst || (isBehind && String(tokens) !== String(tokensIn(file, given)))) {
      // The agent may have put a folder there, which is its own loss.
      ignoring(['EISDIR'], () => savePrivateFile(path, JSON.stringify(share), { durable: false }));
      this.wasOvertaken = true;
    }
    for (const token of tokens) this.tokens.add(token);
    this.loan.given = share;
    savePrivateFile(this.record, JSON.stringify(this.loan), { durable: false });
  }
}
