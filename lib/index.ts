// The library: `connect`, then one function for each verb. Each resolves to the `data` of that verb's --json reply, or
// throws a HandoffError.

export { type CaptureRequest, type CaptureStreams, capture } from './actions/evidence/capture.js';
export {
  type CaptureRequiredRequest,
  type CaptureRequiredStreams,
  captureRequired,
} from './actions/evidence/capture-required.js';
export { type CatRequest, cat } from './actions/evidence/cat.js';
export { type ScanRequest, scan } from './actions/evidence/scan.js';
export { scanBranches } from './actions/evidence/scan-branches.js';
export { close } from './actions/handoff/close.js';
export { type InboxRequest, inbox } from './actions/handoff/inbox.js';
export { type InspectRequest, inspect } from './actions/handoff/inspect.js';
export { type RecoverRequest, recover } from './actions/handoff/recover.js';
export { type RedirectRequest, redirect } from './actions/handoff/redirect.js';
export { type ResumeRequest, resume } from './actions/handoff/resume.js';
export { type YieldRequest, yieldTask } from './actions/handoff/yield.js';
export { type AbandonRequest, abandon } from './actions/ownership/abandon.js';
export { type AnswerRequest, answer } from './actions/ownership/answer.js';
export { type BlockRequest, block } from './actions/ownership/block.js';
export { type ClaimRequest, claim } from './actions/ownership/claim.js';
export { type DoneRequest, done } from './actions/ownership/done.js';
export { release } from './actions/ownership/release.js';
export { type RenewRequest, renew } from './actions/ownership/renew.js';
export { type ReopenRequest, reopen } from './actions/ownership/reopen.js';
export { type StopRequest, stop } from './actions/ownership/stop.js';
export { type ClaimReadyRequest, claimReady } from './actions/queue/claim-ready.js';
export { type ReadyRequest, ready } from './actions/queue/ready.js';
export type { HolderRequest, TaskRequest } from './actions/task-write.js';
export { type AddRequest, add } from './actions/tasks/add.js';
export { type EditRequest, edit } from './actions/tasks/edit.js';
export { type ListRequest, list } from './actions/tasks/list.js';
export { type LogRequest, log } from './actions/tasks/log.js';
export { type NoteRequest, note } from './actions/tasks/note.js';
export { readProposal } from './actions/tasks/proposal.js';
export { type ShowRequest, show } from './actions/tasks/show.js';
export { type DelegateRequest, delegate } from './actions/worktrees/delegate.js';
export { type MoveRequest, move } from './actions/worktrees/move.js';
export type { Starter } from './actions/worktrees/start.js';
export { type WaitRequest, wait } from './actions/worktrees/wait.js';
export { type ConnectOptions, connect } from './agents/connect.js';
export { forgetMemory, listMemory, readMemory, writeMemory } from './agents/memory.js';
export { prime } from './agents/prime.js';
export { setup } from './agents/setup/setup.js';
export { starterFor } from './agents/starter.js';
export { type PlanRequest, type PlanStreams, plan } from './dispatcher/goals/plan-goal.js';
export { type RunStreams, run } from './dispatcher/run.js';
export type { RunRequest } from './dispatcher/settings.js';
export type { ErrorCode } from './error-codes.js';
export { type ErrorKind, HandoffError } from './errors.js';
export type * from './generated/types.js';
export { exportTasks } from './importing/export.js';
export { type ImportRequest, importTasks } from './importing/import.js';
export { doctor, reconcile } from './installation/diagnosis.js';
export { uninstall } from './installation/uninstall.js';
export { type LandRequest, type LandStreams, land } from './landing/land.js';
export { revert } from './landing/revert.js';
export { type ReviewRequest, review, reviewQueue } from './landing/review.js';
export { type SubmitRequest, submit } from './landing/submit.js';
export { approve, type RejectRequest, reject, type VerdictRequest } from './landing/verdict.js';
export type { WriteOptions } from './ledger/admission.js';
export type { Context } from './ledger/context.js';

export { type SendRequest, sendRelay } from './relay/a2a/send.js';
export { type RelayServer, type ServeRequest, serveRelay } from './relay/a2a/serve.js';
export { nextStage, type RelayReplyRequest, replyToStage } from './relay/answer.js';
export { type CheckpointRequest, relayCheckpoint } from './relay/checkpoint.js';
export { exportRelay, importRelay, type RelayImportRequest } from './relay/exchange.js';
export { initRelay, type RelayInitRequest } from './relay/init.js';
export { previewStage } from './relay/plan.js';
export { listRelays, relayStatus } from './relay/status.js';
export { type BoardRequest, board } from './reporting/board.js';
export { type CheckRequest, check } from './reporting/check-commit.js';
export { morningReport, type ReportRequest } from './reporting/morning-report.js';
export { type SummaryRequest, summary } from './reporting/summary.js';
export { followTail, type TailStreams } from './reporting/tail/follow.js';
export { type TailRequest, tail } from './reporting/tail/tail.js';
export { type WatchRequest, type WatchStreams, watch } from './reporting/watch.js';
export { type PublishRequest, publish } from './sharing/publish.js';
export { type RedactRequest, redact } from './sharing/redact.js';
export { type SyncRequest, sync } from './sharing/sync.js';
export {
  listKeys,
  type RevokeRequest,
  revokeKey,
  type TrustRequest,
  trustKey,
  type VoidRequest,
  voidCommit,
} from './sharing/trust.js';
export { type BackupRequest, backup } from './upkeep/backup.js';
export type { DoctorRequest } from './upkeep/doctor.js';
export { type InitRequest, init } from './upkeep/init.js';
export { type PruneRequest, prune } from './upkeep/prune.js';
export type { ReconcileRequest } from './upkeep/reconcile.js';
export { type RestoreRequest, restore } from './upkeep/restore.js';
export { status } from './upkeep/status.js';
export type { UninstallRequest } from './upkeep/uninstall.js';
export { verify } from './upkeep/verify.js';
export { whoami } from './upkeep/whoami.js';
export { boardPage } from './web/export.js';
export { serveBoard } from './web/server.js';
