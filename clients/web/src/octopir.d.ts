// What Emscripten makes of clients/c/include/octopir.h.
type Exports = Record<`_${string}`, (...values: (number | bigint)[]) => number>;

export default function load(): Promise<
  Exports & { HEAPU8: Uint8Array; HEAPU32: Uint32Array; UTF8ToString(pointer: number): string }
>;
