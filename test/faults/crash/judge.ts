// What must hold after any fault, measured against a run of the same command that had none.
import { expect } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { attempt, OPERATION } from './attempt.js';
import { describer } from './disk.js';
import { observe } from './observe.js';
import { BYSTANDER } from './world.js';

/** Reports follow the ledger to the home remote. A command that cannot send them only warns, and a repeat sends them. */
const FOLLOWS_LEDGER = /^(remote )?ref refs\/handoff\/reports$|^unreadable reports$/;

export class Judge {
  static async of(world, scenario) {
    await world.arrange(scenario);
    const describeDisk = describer(world.box.path, { exact: scenario.core });
    const before = await observe(world, scenario);
    world.reset();
    const { acknowledged, output, steps } = await attempt(world, scenario);
    expect(acknowledged, output).toBe(true);
    const after = await observe(world, scenario);
    expect(after.problems ?? '').toBe('');
    if (!scenario.changesNothingVisible) expect(after).not.toEqual(before);
    return Object.assign(new Judge(), { world, scenario, steps, before, after, describeDisk, seen: new Map() });
  }

  /** Runs the command afresh. `options` are those of `attempt`. */
  run(options) {
    this.world.reset();
    return attempt(this.world, this.scenario, options);
  }

  /** Judges what a run left behind, and what it said about that. */
  async check({ status, error, acknowledged, output }) {
    const disk = this.describeDisk();
    if (!this.seen.has(disk)) this.seen.set(disk, await this.recover());
    const whole = /not sent|may be missing/.test(output) ? (parts) => this.butForReports(parts) : (parts) => parts;
    if (acknowledged) expect(whole(this.seen.get(disk)), 'exit 0 means wholly').toEqual(whole(this.after));
    if (status && (error || !this.scenario.badNews?.includes(status)))
      expect({ status, code: error?.code }, output).toEqual({ status: 7, code: expect.any(String) });
    if (error && this.seen.get(disk).ledger !== this.before.ledger && !this.scenario.leavesNoReceipt)
      expect(error.code === 'outcome-unknown' || error.data.happened, `it must say so: ${output}`).toBe(true);
  }

  /** Returns the world as it was found. */
  async recover() {
    const { world, scenario, before, after } = this;
    for (const place of [world.repo, world.remote]) place?.git('fsck', '--strict', '--no-dangling');
    if (scenario.shared && scenario.mayAwaitSync) await handoff.sync(await world.connect());
    const isLedgerWrite = before.ledger !== after.ledger;
    const verdicts = await this.reconcile({ operation: OPERATION });
    const found = await observe(world, scenario);
    this.expectWhollyOrNotAtAll(found);
    const outcome = scenario.outcome ?? 'ledger';
    if (before[outcome] !== after[outcome] && verdicts && !scenario.leavesNoReceipt)
      this.expectTruth(verdicts, found[outcome] === after[outcome]);

    // A note would show in what the other commands make of the ledger, so there it comes last.
    if (isLedgerWrite) await this.writeNote();
    if (scenario.mayStayUnknown && verdicts.includes('unknown')) return found;
    const again = await attempt(world, scenario);
    if (!(again.error && again.error.code === scenario.refusesRepeat))
      expect(again.acknowledged, again.output).toBe(true);
    expect(await observe(world, scenario), 'the state after a repeat').toEqual(after);
    expect((await this.reconcile()) ?? [], 'verdicts after a repeat').not.toContain('unknown');
    if (!isLedgerWrite) await this.writeNote();
    return found;
  }

  expectWhollyOrNotAtAll(found) {
    const { scenario, before, after } = this;
    for (const part of Object.keys({ ...before, ...found })) {
      if (!scenario.inSteps?.test(part)) expect([before[part], after[part]], part).toContain(found[part]);
    }
    if (found.ledger !== before.ledger && !scenario.goesOnAfterLedger)
      expect(this.butForReports(found), 'the ledger is the commit point').toEqual(this.butForReports(after));
  }

  butForReports(parts) {
    return Object.fromEntries(
      Object.entries(parts).filter(([name]) => !(this.scenario.shared && FOLLOWS_LEDGER.test(name))),
    );
  }

  /** Only an agent's run may be in doubt, or a push that did not land, or one to a remote that is not yet the home. */
  expectTruth(verdicts, happened) {
    const { shared, mayStayUnknown } = this.scenario;
    const truthful = [happened ? 'happened' : 'did-not-happen'];
    const hasHome = this.world.repo.git('config', '--list').includes('handoff.remote=');
    if (mayStayUnknown || (shared && !(happened && hasHome))) truthful.push('unknown');
    expect(verdicts).toHaveLength(1);
    expect(truthful, 'what reconcile says').toContain(verdicts[0]);
  }

  async reconcile(request) {
    const reply = await handoff.reconcile(await this.world.connect(), request).catch(unlessNoStore);
    return reply?.operations.map(({ outcome }) => outcome);
  }

  async writeNote() {
    const context = await this.world.connect();
    const store = await handoff.list(context).catch(unlessNoStore);
    if (store?.tasks.some(({ id }) => id === BYSTANDER)) await handoff.note(context, { task: BYSTANDER, text: 'Next' });
  }
}

function unlessNoStore(error) {
  if (error.code !== 'no-store') throw error;
}
