import type { Gathered, Testimony } from '../model/import.js';
import { caseless } from '../model/resource-id.js';
import { wantedBy } from './import-verdicts.js';

/** Tells which of a scope's up to 800 deployments can still prove something. */
export class ImportProgress {
  readonly #isWanted: (id: string) => boolean;
  /** The keys of the deployments that have been read, and of the resources that they wrote. */
  readonly #known = new Set<string>();

  constructor(
    private readonly gathered: Gathered,
    testimony: Testimony[],
  ) {
    this.#isWanted = wantedBy(gathered);
    for (const each of testimony) this.add(each);
  }

  add({ id, reading: { modules, lost, written } }: Testimony): void {
    for (const each of [id, ...modules.filter((key) => !lost.includes(key)), ...written])
      this.#known.add(caseless(each));
  }

  isWorthReading({ id, isNamed, outputResources }: Gathered['deployments'][number]): boolean {
    if (isNamed) return true;
    if (this.#known.has(caseless(id))) return false;
    const isOpen = (each: string): boolean => this.#isWanted(each) && !this.#known.has(caseless(each));
    // A group's listing leaves out children and extensions, so a deployment that lists nothing may have written one.
    return outputResources?.some(isOpen) ?? (this.gathered.group !== undefined || this.gathered.given.some(isOpen));
  }
}
