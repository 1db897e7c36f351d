import { isRecord, type KubeObject } from "@kubeloom/api";
import {
  findManagedFields,
  malformed,
  parseAround,
  parseJson,
  type ParseOptions,
  TooLargeError,
  toObject,
} from "./parse.ts";
import {
  closeBracket,
  comma,
  findKey,
  openBrace,
  openBracket,
  skipNested,
  skipSpace,
  valueOf,
} from "./scan.ts";

export interface ListMeta {
  readonly resourceVersion?: string;
  readonly continue?: string;
}

/** Parses a list's items as they arrive, so that neither the reply's size nor its parsing comes all at once. */
export class ListParser {
  readonly #options: ParseOptions;
  /** Its first `#length` bytes are yet to be parsed. Reused, as new buffers make the collector run more often. */
  #buffer = Buffer.alloc(0);
  #length = 0;
  #place: "head" | "items" | "tail" = "head";
  /** The text before the items' opening bracket. */
  #head = "";
  /** An incomplete item is scanned again only once it has doubled, which keeps the work linear. */
  #scanAt = 0;
  /** Known from the start for built-in kinds, and only at the end for custom resources. */
  metadata: ListMeta | undefined;

  constructor(options: ParseOptions) {
    this.#options = options;
  }

  get pastItems(): boolean {
    return this.#place === "tail";
  }

  /** The items that are now complete. */
  push(chunks: readonly Buffer[]): KubeObject[] {
    for (const chunk of chunks) {
      const needed = this.#length + chunk.length;
      if (needed > this.#buffer.length) {
        const larger = Buffer.allocUnsafe(2 * needed);
        this.#buffer.copy(larger, 0, 0, this.#length);
        this.#buffer = larger;
      }
      this.#length += chunk.copy(this.#buffer, this.#length);
    }
    return this.#length < this.#scanAt ? [] : this.#scan();
  }

  /** The last items. Throws unless the whole list has come. */
  end(): KubeObject[] {
    const items = this.#scan();
    if (this.#place === "items") throw malformed();
    const rest = this.#buffer.toString("utf8", 0, this.#length);
    const list = parseJson(this.#place === "tail" ? `${this.#head}null${rest}` : rest);
    // Anything else, such as a gateway's own JSON, must not pass for an empty list.
    if (!isRecord(list) || !isRecord(list.metadata) || !(list.items === null || Array.isArray(list.items)))
      throw malformed();
    this.metadata = list.metadata;
    return items.concat(list.items?.map((item) => toObject(item, this.#options)) ?? []);
  }

  #scan(): KubeObject[] {
    const bytes = this.#buffer.subarray(0, this.#length);
    const items: KubeObject[] = [];
    let at = 0;
    if (this.#place === "head") at = this.#readHead(bytes);
    if (this.#place === "items") at = this.#readItems(bytes, at, items);
    this.#checkSize(bytes.length - at);
    this.#length = bytes.copy(bytes, 0, at);
    this.#scanAt = Math.min(2 * this.#length, this.#options.maxObjectBytes + 1);
    return items;
  }

  #readHead(bytes: Buffer): number {
    const { length } = bytes;
    const start = valueOf(bytes, findKey(bytes, skipSpace(bytes, 0, length), length, "items"), length);
    if (bytes[start] !== openBracket) return 0;
    this.#head = bytes.toString("utf8", 0, start);
    const head = parseJson(`${this.#head}null}`);
    if (isRecord(head) && isRecord(head.metadata)) this.metadata = head.metadata;
    this.#place = "items";
    return start + 1;
  }

  #readItems(bytes: Buffer, from: number, items: KubeObject[]): number {
    const { length } = bytes;
    let at = from;
    while ((at = skipSpace(bytes, at, length)) < length) {
      if (bytes[at] === closeBracket) {
        this.#place = "tail";
        return at + 1;
      }
      if (bytes[at] === comma) {
        at++;
        continue;
      }
      if (bytes[at] !== openBrace) throw malformed();
      const cut = this.#options.managedFields ? undefined : findManagedFields(bytes, at, length);
      const end = cut ? skipNested(bytes, cut.to, length, 2) : skipNested(bytes, at + 1, length, 1);
      if (end < 0) break;
      this.#checkSize(end - at);
      items.push(toObject(parseAround(bytes, at, end, cut), this.#options));
      at = end;
    }
    return at;
  }

  #checkSize(bytes: number): void {
    const { maxObjectBytes } = this.#options;
    if (bytes > maxObjectBytes) throw new TooLargeError("an item of the list", maxObjectBytes);
  }
}
