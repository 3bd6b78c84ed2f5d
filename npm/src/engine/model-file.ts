/** The contents of a `.sortal` file. A Blob is stored outside the page's heap, and is posted to a worker without a copy. */
export type ModelFile = Uint8Array<ArrayBuffer> | Blob;

export async function readModelBytes(file: ModelFile): Promise<Uint8Array<ArrayBuffer>> {
  return file instanceof Uint8Array ? file : new Uint8Array(await file.arrayBuffer());
}
