// Holds the state, and runs the job that it calls for. The result of a job that is no longer wanted is thrown away.
import { EMPTY_STATE, type Event, jobOf, nextState, type PageJob, type State } from "./state.js";

export type RunJob = (job: PageJob, state: State, signal: AbortSignal) => Promise<Event>;

export class Store {
  #state = EMPTY_STATE;
  #running?: { readonly job: PageJob; readonly abort: AbortController };
  readonly #listeners: ((state: State) => void)[] = [];

  constructor(private readonly run: RunJob) {}

  get state(): State {
    return this.#state;
  }

  subscribe(listener: (state: State) => void): void {
    this.#listeners.push(listener);
    listener(this.#state);
  }

  dispatch(event: Event): void {
    this.#state = nextState(this.#state, event);
    const job = jobOf(this.#state);
    if (job?.input !== this.#running?.job.input) {
      this.#running?.abort.abort();
      this.#running = job && { job, abort: new AbortController() };
      if (this.#running) void this.#finish(this.#running.job, this.#running.abort.signal);
    }
    for (const listener of this.#listeners) listener(this.#state);
  }

  async #finish(job: PageJob, signal: AbortSignal): Promise<void> {
    const event = await this.run(job, this.#state, signal).catch((reason): Event => ({ type: "failed", reason }));
    if (signal.aborted) return;
    // Its signal must stay live: the comparison that it made goes on fetching frames.
    this.#running = undefined;
    this.dispatch(event);
  }
}
