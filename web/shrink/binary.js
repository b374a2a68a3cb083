// The little of wasm's binary format that the build needs.

const SECTION = { custom: 0, elements: 9, code: 10 };
const FUNCTION_NAMES = 1;

class Cursor {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * 2 ** shift;
      if (byte < 128) return value;
    }
  }

  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }

  text() {
    return new TextDecoder().decode(this.sized());
  }

  /** @type {<T>(item: () => T) => T[]} */
  list(item) {
    return Array.from({ length: this.number() }, item);
  }

  sections() {
    const sections = [];
    while (this.at < this.bytes.length) sections.push({ id: this.number(), contents: new Cursor(this.sized()) });
    return sections;
  }
}

/** @param {Uint8Array} wasm */
const sectionsOf = (wasm) => new Cursor(wasm.subarray(8)).sections();

/** @param {ReturnType<typeof sectionsOf>[number]} section */
const isNames = ({ id, contents }) => id === SECTION.custom && new Cursor(contents.bytes).text() === 'name';

/** @param {Uint8Array<ArrayBuffer>} wasm */
const firstOwnFunction = (wasm) => WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === 'function').length;

/**
 * The functions that a module defines. Those `inTable` can be called through a pointer.
 * @param {Uint8Array<ArrayBuffer>} wasm
 */
export function functionsOf(wasm) {
  const sections = sectionsOf(wasm);
  const section = (/** @type {number} */ id, among = sections) => among.find((each) => each.id === id)?.contents ?? new Cursor(Uint8Array.of(0));

  const allNames = sections.find(isNames)?.contents;
  allNames?.text();
  const named = section(FUNCTION_NAMES, allNames?.sections() ?? []);
  const names = new Map(named.list(() => [named.number(), named.text()]));

  const elements = section(SECTION.elements);
  const segment = () => {
    // An explicit table adds its index before the offset, which is one instruction and `end`, and a type after it.
    const fields = { 0: 3, 2: 5 }[elements.number()];
    if (!fields) throw new Error('A table is filled in a way that this build cannot read');
    for (let field = 0; field < fields; field++) elements.number();
    return elements.list(() => elements.number());
  };
  const table = new Set(elements.list(segment).flat());

  const [code, first] = [section(SECTION.code), firstOwnFunction(wasm)];
  return code.list(() => code.sized()).map((body, own) => ({ body, name: names.get(first + own) ?? '', inTable: table.has(first + own) }));
}

/** @type {(value: number) => number[]} */
const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
/** @param {Uint8Array[]} parts */
const sized = (...parts) => Buffer.concat([Buffer.from(number(parts.reduce((sum, part) => sum + part.length, 0))), ...parts]);

/**
 * The module with these names for the functions that it defines.
 * @param {Uint8Array<ArrayBuffer>} wasm
 * @param {string[]} names
 */
export function renamed(wasm, names) {
  const first = firstOwnFunction(wasm);
  const entries = Buffer.concat(names.flatMap((name, own) => [Buffer.from(number(first + own)), sized(Buffer.from(name))]));
  const section = sized(sized(Buffer.from('name')), Buffer.of(FUNCTION_NAMES), sized(Buffer.from(number(names.length)), entries));
  const others = sectionsOf(wasm).filter((each) => !isNames(each));
  const parts = others.flatMap(({ id, contents }) => [Buffer.of(id), sized(contents.bytes)]);
  return Buffer.concat([wasm.subarray(0, 8), ...parts, Buffer.of(SECTION.custom), section]);
}
