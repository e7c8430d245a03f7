/** A map keyed by two values. Joining them into one string would be ambiguous, and slower. */
export class PairMap<A, B, V extends object> {
  readonly #rows = new Map<A, Map<B, V>>();
  readonly #values: V[] = [];
  readonly #create: (a: A, b: B) => V;

  constructor(create: (a: A, b: B) => V) {
    this.#create = create;
  }

  /** The value for a pair, created on first use. */
  getOrCreate(a: A, b: B): V {
    const row = this.#rows.getOrInsertComputed(a, () => new Map());
    return row.getOrInsertComputed(b, () => {
      const value = this.#create(a, b);
      this.#values.push(value);
      return value;
    });
  }

  values(): readonly V[] {
    return this.#values;
  }
}
