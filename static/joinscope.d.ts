export type Version = '24.8' | '26.12';
export type Algorithm = 'hash' | 'parallel_hash' | 'grace_hash' | 'auto' | 'full_sorting_merge' | 'partial_merge' | 'direct';
export type Values = Record<string, string | number | bigint | boolean>;

export interface JoinStats {
  algorithm: Algorithm | 'nested_loop' | 'set';
  join_bytes: number;
  buckets: number;
  spilled_bytes: number;
  left_rows: number;
  right_rows: number;
  output_rows: number;
  comparisons: number;
}

/** Time is measured here. Bytes and rows are counted as ClickHouse would count them. */
export interface Stats {
  elapsed_ms: number;
  peak_bytes: number;
  rows_read: number;
  bytes_read: number;
  joins: JoinStats[];
}

/** What one statement did. `joinscope run --report` prints the same. */
export interface Report {
  /** From a `-- name: X` line before the statement. */
  name: string | null;
  /** The rows, in the statement's FORMAT or else as TabSeparated. */
  output: string;
  /** ClickHouse's name for the error. */
  error: string | null;
  message: string | null;
  stats: Stats;
}

export interface Database {
  /** Runs every statement. An error in one is part of its report, and does not stop the rest. */
  run(script: string, options?: { params?: Values; settings?: Values }): Promise<Report[]>;
  /** Ends the worker and frees its tables. Runs that have not finished are rejected. */
  close(): void;
}

/** Starts an engine with its own worker and tables. */
export function open(options?: { clickhouse?: Version }): Promise<Database>;

export interface JoinScopeEventMap extends Omit<HTMLElementEventMap, 'error'> {
  /** The figure shows what its attributes ask for. */
  ready: CustomEvent<null>;
  /** Another step is on the stage. Steps count from 1. */
  step: CustomEvent<{ step: number; steps: number; sentence: string }>;
  /** The last step is on the stage or, in a view without steps, the answer is there. */
  finish: CustomEvent<{ stats: Stats | null }>;
  /** `error` is ClickHouse's name for it, if it is one of ClickHouse's. */
  error: CustomEvent<{ error: string | null; message: string }>;
}

export interface JoinScopeElement extends HTMLElement {
  addEventListener<Type extends keyof JoinScopeEventMap>(
    type: Type,
    listener: (this: JoinScopeElement, event: JoinScopeEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | AddEventListenerOptions): void;
  removeEventListener<Type extends keyof JoinScopeEventMap>(
    type: Type,
    listener: (this: JoinScopeElement, event: JoinScopeEventMap[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | EventListenerOptions): void;
}

declare global {
  interface HTMLElementTagNameMap {
    'join-scope': JoinScopeElement;
  }
}
