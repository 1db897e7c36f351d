import { isRecord, type KubeObject } from "@kubeloom/api";
import { objectHead, tryJsonSkipping } from "./managed-fields.ts";
import { checkSize, malformed, parseJson, type ParseOptions, toObject, tryJson } from "./parse.ts";
import { closeBracket, endOfObject, openBrace, skipGap } from "./scan.ts";

export interface ListMeta {
  readonly resourceVersion?: string;
  readonly continue?: string;
}

const anItem = "an item of the list";

/** An item up to its first key of its own. The server starts all of a list's items alike. */
const opening = /^\{(?:"(?:apiVersion|kind)":"[^"\\]*",){0,2}"\w+":/;

function separatorLike(bytes: Buffer, start: number, end: number): Buffer | false {
  const match = opening.exec(bytes.toString("utf8", start, end));
  return match !== null && Buffer.from(`,${match[0]}`);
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
  /** What most likely follows an item: searching for it is far quicker than scanning. `false` once it has misled. */
  #separator: Buffer | false | undefined;
  #items = 0;
  #itemBytes = 0;
  /** Known from the start for built-in kinds, and only at the end for custom resources. */
  metadata: ListMeta | undefined;

  constructor(options: ParseOptions) {
    this.#options = options;
  }

  get pastItems(): boolean {
    return this.#place === "tail";
  }

  /** The mean of this page. */
  get bytesPerItem(): number | undefined {
    return this.#items === 0 ? undefined : this.#itemBytes / this.#items;
  }

  /** Gets ready for the list's next page. */
  reset(): void {
    this.#length = this.#scanAt = this.#items = this.#itemBytes = 0;
    this.#place = "head";
    this.metadata = undefined;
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
    checkSize(anItem, bytes.length - at, this.#options);
    this.#length = bytes.copy(bytes, 0, at);
    this.#scanAt = Math.min(2 * this.#length, this.#options.maxObjectBytes + 1);
    return items;
  }

  /** A list whose items are not found here is parsed whole, at its end. */
  #readHead(bytes: Buffer): number {
    const key = bytes.indexOf('"items"');
    const start = key < 0 ? -1 : bytes.indexOf("[", key);
    if (start < 0 || !/^"items"\s*:\s*$/.test(bytes.toString("utf8", key, start))) return 0;
    const text = bytes.toString("utf8", 0, start);
    const head = tryJson(`${text}0}`);
    if (!isRecord(head) || head.items !== 0) return 0;
    if (isRecord(head.metadata)) this.metadata = head.metadata;
    this.#head = text;
    this.#place = "items";
    return start + 1;
  }

  #readItems(bytes: Buffer, from: number, items: KubeObject[]): number {
    let separator = this.#separator;
    let at = from;
    while ((at = skipGap(bytes, at)) < bytes.length) {
      if (bytes[at] === closeBracket) {
        this.#place = "tail";
        return at + 1;
      }
      if (bytes[at] !== openBrace) throw malformed();
      let end = separator ? bytes.indexOf(separator, at) : -1;
      // Nothing but the whole item parses, which proves the guess.
      let item = end < 0 ? undefined : this.#parse(bytes, at, end);
      if (item === undefined) {
        if (end >= 0) this.#separator = false;
        if ((end = endOfObject(bytes, at)) < 0) break;
        item = this.#parse(bytes, at, end);
        separator = this.#separator === undefined && (this.#separator = separatorLike(bytes, at, end));
      }
      checkSize(anItem, end - at, this.#options);
      items.push(toObject(item, this.#options));
      this.#items++;
      this.#itemBytes += end - at;
      at = end;
    }
    return at;
  }

  #parse(bytes: Buffer, start: number, end: number): unknown {
    const text = bytes.toString("utf8", start, end);
    return this.#options.managedFields ? tryJson(text) : tryJsonSkipping(text, objectHead);
  }
}
