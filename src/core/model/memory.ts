// How work says what memory it is about to need. Only the service listens; elsewhere these calls do nothing.

type Reserve = (purpose: string, bytes: number) => void;

// A worker thread has one request at a time, so the listener need not be passed down through every call.
let listener: Reserve | undefined;

export function listenForReservations(reserve: Reserve | undefined): void {
  listener = reserve;
}

/**
 * Call this before allocating memory that the size of the input does not bound, such as frames × bones. `purpose` reads
 * well before "needs", as "Baking" does. The largest amount for each purpose is held until the request ends.
 * In the service it waits until there is room, and throws a Refusal if there never can be.
 */
export const reserveMemory: Reserve = (purpose, bytes) => listener?.(purpose, bytes);
