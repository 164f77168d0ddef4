// The buttons and the outcome of what a person decides.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Progress } from '../state/use-action.js';
import { Failure } from './loaded.js';

interface ButtonProps {
  look?: 'primary' | 'danger';
  isOff: boolean;
  onPress(): void;
  children: ComponentChildren;
}

/** A button that is off keeps its place and the keyboard's focus, which a disabled one would drop. */
export function Button({ look, isOff, onPress, children }: ButtonProps): VNode {
  return (
    <button type="button" class={look} aria-disabled={isOff} onClick={({ detail }) => isOff || detail > 1 || onPress()}>
      {children}
    </button>
  );
}

/** It takes the focus when an action ends, since the button that was pressed may be gone. Someone who is typing keeps it. */
export function Outcome({ action: { isBusy, result, error, retry } }: { action: Progress }): VNode | null {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if ((result || error) && !(document.activeElement instanceof HTMLTextAreaElement)) box.current?.focus();
  }, [result, error]);
  if (!isBusy && !result && !error) return null;
  return (
    <div ref={box} class="outcome" tabIndex={-1}>
      {isBusy && <p class="muted">Sending…</p>}
      {error && (
        <Failure heading={error.code === 'no-answer' ? 'Not confirmed' : 'Not done'} error={error} onRetry={retry} />
      )}
      {result && (
        <div class="callout good" role="status">
          <p>
            <strong>{result.said}</strong>
          </p>
          {result.warnings.map((warning) => (
            <p key={warning}>Note: {warning}.</p>
          ))}
        </div>
      )}
    </div>
  );
}

export function Outdated({ changes, onShow }: { changes: string[]; onShow(): void }): VNode | null {
  if (changes.length === 0) return null;
  return (
    <div class="callout attention" role="alert">
      <p>
        <strong>This has changed since you opened it:</strong> {changes.join('; ')}.
      </p>
      <button type="button" onClick={onShow}>
        Show it as it is now
      </button>
    </div>
  );
}
