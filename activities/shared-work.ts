interface Flight<T> {
  result: Promise<T>;
  controller: AbortController;
  waiting: number;
}

/** Runs one piece of work for all who ask for the same key meanwhile. It is aborted when the last of them gives up. */
export class SharedWork<T> {
  private readonly flights = new Map<string, Flight<T>>();

  async run(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const controller = new AbortController();
    const flight = this.flights.get(key) ?? { result: work(controller.signal), controller, waiting: 0 };
    this.flights.set(key, flight);
    flight.waiting += 1;
    let giveUp = (): void => undefined;
    try {
      return await new Promise<T>((resolve, reject) => {
        giveUp = () => reject(signal.reason as Error);
        signal.addEventListener('abort', giveUp);
        flight.result.then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', giveUp);
      if ((flight.waiting -= 1) === 0) {
        this.flights.delete(key);
        if (signal.aborted) flight.controller.abort(signal.reason);
      }
    }
  }
}
