import fc from "fast-check";
import { expect, test } from "vitest";
import { ListParser } from "./list-parser.ts";
import { eventHead, objectHead, tryJsonSkipping } from "./managed-fields.ts";
import { WatchParser } from "./watch-parser.ts";

// Text and keys that could mislead a scanner.
const words = [
  "metadata",
  "managedFields",
  "items",
  "object",
  '"managedFields":[',
  "\\",
  '\\"',
  "]}",
  '}],"',
  ',{"metadata":',
  "{",
  ",",
  "\n",
  "é🚀",
];
const word = fc.oneof(fc.constantFrom(...words), fc.string({ maxLength: 4 }));
// After a key that ends in a backslash, Node 24's own `JSON.parse` can misread a like key with an escape there.
const key = word.map((text) => (text.endsWith("\\") ? `${text}.` : text));
const { value, members } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    word,
    fc.integer(),
    fc.constantFrom(null, true),
    fc.array(tie("value"), { maxLength: 2 }),
    tie("members"),
  ),
  members: fc.dictionary(key, tie("value"), { maxKeys: 3 }),
}));
const around = (middle) =>
  fc.tuple(members, middle, members).map(([before, own, after]) => ({ ...before, ...own, ...after, ...own }));
const metadata = around(
  fc.record({ managedFields: fc.oneof(value, fc.array(members, { maxLength: 2 })) }, { requiredKeys: [] }),
);
const object = around(fc.record({ metadata }));
// Items that start alike, as the server's do, with more of them inside.
const alike = fc
  .tuple(metadata, fc.array(fc.record({ metadata }, { noNullPrototype: true }), { maxLength: 3 }))
  .map(([own, inside]) => ({ metadata: own, inside }));
const event = fc.record({ type: fc.constantFrom("ADDED", "MODIFIED", "DELETED"), object });

const plain = (json) => JSON.parse(JSON.stringify(json));
function expected(item, managedFields) {
  const copy = plain(item);
  if (!managedFields) delete copy.metadata.managedFields;
  return copy;
}

function pieces(text, cuts) {
  const bytes = Buffer.from(text);
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end));
}
const cuts = fc.array(fc.nat(), { maxLength: 30 });
const options = (managedFields, maxObjectBytes = 1e6) => ({ managedFields, maxObjectBytes });

function parseList(chunks, settings) {
  const parser = new ListParser(settings);
  return {
    items: [...chunks.flatMap((chunk) => parser.push([chunk])), ...parser.end()],
    metadata: parser.metadata,
  };
}

test("a watch gives the same events wherever its chunks end", () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 5 }), cuts, fc.boolean(), (events, at, managedFields) => {
      const parser = new WatchParser("watch", options(managedFields));
      const text = events.map((item) => `${JSON.stringify(item)}\n`).join("");
      expect(pieces(text, at).flatMap((chunk) => parser.push([chunk]))).toEqual(
        events.map(({ type, object }) => ({ type, object: expected(object, managedFields) })),
      );
      parser.end();
    }),
    { numRuns: 300 },
  );
});

test("a watch that is cut at any byte gives just its whole events, and fails unless the cut is between two", () => {
  fc.assert(
    fc.property(fc.array(event, { minLength: 1, maxLength: 3 }), (events) => {
      const bytes = Buffer.from(events.map((item) => `${JSON.stringify(item)}\n`).join(""));
      const all = events.map(({ type, object }) => JSON.stringify({ type, object: expected(object, false) }));
      for (let length = 0, whole = 0; length <= bytes.length; length++) {
        const between = length === 0 || bytes[length - 1] === 0x0a;
        if (between && length > 0) whole++;
        const parser = new WatchParser("watch", options(false));
        const seen = parser.push([bytes.subarray(0, length)]).map((item) => JSON.stringify(item));
        expect([seen, succeeds(() => parser.end())]).toEqual([all.slice(0, whole), between]);
      }
    }),
    { numRuns: 10 },
  );
});

function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

const list = fc
  .tuple(
    fc.array(fc.oneof(object, alike, alike), { maxLength: 6 }),
    fc.boolean(),
    fc.constantFrom(0, 0, 0, 2),
  )
  .map(([items, versionFirst, indent]) => {
    const meta = { metadata: { resourceVersion: "7" } };
    return {
      items,
      text: JSON.stringify(
        versionFirst ? { kind: "List", ...meta, items } : { items, kind: "List", ...meta },
        null,
        indent,
      ),
    };
  });

test("a list gives the same items wherever its chunks end", () => {
  fc.assert(
    fc.property(list, cuts, fc.boolean(), ({ items, text }, at, managedFields) => {
      expect(parseList(pieces(text, at), options(managedFields))).toEqual({
        items: items.map((item) => expected(item, managedFields)),
        metadata: { resourceVersion: "7" },
      });
    }),
    { numRuns: 300 },
  );
});

test("a list that is cut at any byte fails", () => {
  fc.assert(
    fc.property(list, fc.nat(), ({ text }, at) => {
      const [start] = pieces(text, [at % Buffer.byteLength(text)]);
      expect(() => parseList([start], options(false))).toThrow("cut short");
    }),
    { numRuns: 300 },
  );
});

test("skipping takes out the object's own managedFields or nothing", () => {
  fc.assert(
    fc.property(fc.oneof(object, alike), (item) => {
      expect([expected(item, false), plain(item)]).toContainEqual(
        tryJsonSkipping(JSON.stringify(item), objectHead),
      );
    }),
    { numRuns: 1000 },
  );
});

const managedFields = [{ manager: "a", fieldsV1: { 'k:{"type":"Ready"}': { ".": {} } } }, { manager: "b" }];
const others = {
  annotations: { last: '{"metadata":{"managedFields":[]}}' },
  ownerReferences: [{ uid: "1" }],
};

test.for([
  { metadata: { managedFields } },
  { metadata: { name: "a", ...others, managedFields }, spec: { list: [] } },
  { apiVersion: "v1", data: { a: "}" }, kind: "A", metadata: { ...others, managedFields, name: "a" } },
])("managedFields as the server writes them are skipped: %#", (item) => {
  const object = expected(item, false);
  expect(tryJsonSkipping(JSON.stringify(item), objectHead)).toEqual(object);
  const line = JSON.stringify({ type: "ADDED", object: item });
  expect(tryJsonSkipping(line, eventHead)).toEqual({ type: "ADDED", object });
});

test("a field manager's name cannot end the cut", () => {
  for (const manager of ["]", "]}}", '],"labels":{"a":"b"},"x":[{"y":"', "]\\"]) {
    const item = { metadata: { managedFields: [{ manager }], name: "a" } };
    const text = JSON.stringify({ metadata: {}, items: [item, item, item] });
    expect(parseList([Buffer.from(text)], options(false)).items).toEqual(
      Array(3).fill({ metadata: { name: "a" } }),
    );
  }
});

test("a page is parsed apart from the one before it", () => {
  const parser = new ListParser(options(false));
  const page = (items, metadata) => {
    parser.reset();
    const found = parser.push([Buffer.from(JSON.stringify({ items, metadata }))]);
    return [found, parser.metadata, parser.end(), parser.metadata];
  };
  const items = [{ metadata: { name: "a" } }, { metadata: { name: "b" } }];
  expect(page(items, { continue: "next" })).toEqual([items, undefined, [], { continue: "next" }]);
  const unlike = items.map((item) => ({ data: {}, ...item }));
  expect(page(unlike, {})).toEqual([unlike, undefined, [], {}]);
});

test.for([
  [
    '{"type":"ERROR","object":{"kind":"Status","code":410,"reason":"Expired","message":"too old"}}',
    "too old",
  ],
  ["<html>", "not the JSON"],
])("the events before %s are given, and none after it", ([line, message]) => {
  const parser = new WatchParser("watch", options(false));
  const added = { type: "ADDED", object: { metadata: {} } };
  const text = JSON.stringify(added);
  expect(parser.push([Buffer.from(`${text}\n\r\n${line}\n${text}\n`), Buffer.from(`${text}\n`)])).toEqual([
    added,
  ]);
  expect(() => parser.throwIfFailed()).toThrow(message);
});

test("keys spelt with escapes, and null items, are understood too", () => {
  const parse = (text) => parseList([Buffer.from(text)], options(false)).items;
  const item = String.raw`{"metadata":{"managedField\u0073":[],"name":"a"}}`;
  expect(parse(`{"metadata":{},"items":[${item}]}`)).toEqual([{ metadata: { name: "a" } }]);
  expect(parse(String.raw`{"metadata":{},"item\u0073":[${item}]}`)).toEqual([{ metadata: { name: "a" } }]);
  expect(parse('{"metadata":{},"items":null}')).toEqual([]);
});

test("the limit on an event is in bytes", () => {
  const parser = new WatchParser("watch", options(true, 1000));
  const line = (text) =>
    Buffer.from(`${JSON.stringify({ type: "ADDED", object: { metadata: {}, text } })}\n`);
  expect(parser.push([line("x".repeat(900)), line("語".repeat(400))])).toHaveLength(1);
  expect(() => parser.throwIfFailed()).toThrow("larger than the limit of 1000 bytes");
});

test("no other list is taken for the items", () => {
  const text = '{"items":0,"other":[{"metadata":{}}],"metadata":{}}';
  expect(new ListParser(options(false)).push([Buffer.from(text)])).toEqual([]);
});

test("an item or a line that never ends is refused once it passes the limit", () => {
  const [watch, items] = [new WatchParser("watch", options(true, 1000)), new ListParser(options(true, 1000))];
  items.push([Buffer.from('{"items":[')]);
  for (const push of [
    (text) => (watch.push([Buffer.from(text)]), watch.throwIfFailed()),
    (text) => items.push([Buffer.from(text)]),
  ]) {
    push('{"text":"');
    for (let i = 0; i < 9; i++) push("x".repeat(100));
    expect(() => push("x".repeat(100))).toThrow("larger than the limit of 1000 bytes");
  }
});
