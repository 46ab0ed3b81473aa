/** A GLB from its two chunks. The length of `binary` must be a multiple of four. */
export function packGlb(json: Uint8Array, binary: Uint8Array): Uint8Array {
  const jsonLength = json.length + (-json.length & 3);
  const glb = new Uint8Array(20 + jsonLength + (binary.length > 0 ? 8 + binary.length : 0));
  const view = new DataView(glb.buffer);
  const setWords = (at: number, words: number[]): void => {
    for (const [index, word] of words.entries()) view.setUint32(at + 4 * index, word, true);
  };
  // "glTF", the version and the length; then each chunk's length and type, "JSON" and "BIN".
  setWords(0, [0x46546c67, 2, glb.length, jsonLength, 0x4e4f534a]);
  glb.fill(0x20, 20, 20 + jsonLength).set(json, 20);
  if (binary.length === 0) return glb;
  setWords(20 + jsonLength, [binary.length, 0x004e4942]);
  glb.set(binary, 28 + jsonLength);
  return glb;
}
