// Replaces `crypto` in the wasm glue, which uses it only to seed hash tables. workerd forbids `crypto` during startup.

export const cryptoShim = {
  getRandomValues: (bytes: Uint8Array): void => bytes.set(bytes.map(() => Math.random() * 256)),
};
