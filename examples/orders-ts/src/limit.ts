export type Clock = () => number

export type Decision = { allowed: true } | { allowed: false; waitMs: number }

/** Allows each key a number of requests in a window, which opens with the key's first request. */
export class Limiter {
  // A Map keeps its order, so the windows that end first come first.
  private readonly windows = new Map<string, { ends: number; used: number }>()

  constructor(
    private readonly requests: number,
    private readonly lengthMs: number,
    private readonly now: Clock,
  ) {}

  /** Counts one request. */
  allow(key: string): Decision {
    const now = this.now()
    this.sweep(now)
    const window = this.windows.get(key) ?? { ends: now + this.lengthMs, used: 0 }
    if (window.used >= this.requests) {
      return { allowed: false, waitMs: window.ends - now }
    }
    window.used++
    this.windows.set(key, window)
    return { allowed: true }
  }

  /** The number of keys that the limiter remembers. */
  get keys(): number {
    return this.windows.size
  }

  private sweep(now: number): void {
    for (const [key, window] of this.windows) {
      if (now < window.ends) {
        return
      }
      this.windows.delete(key)
    }
  }
}
