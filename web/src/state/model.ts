// A typer with the metadata that the page needs.

import { type Example, type LoadOptions, load, SortalError, type Typer } from "sortal";
import { Palette } from "../taxonomy/palette.js";

export type ModelSource = "base" | "small" | File;
export type Device = NonNullable<LoadOptions["device"]>;

export interface Model {
  typer: Typer;
  /** What to reload it from. For a taught model, this is its saved file. */
  source: ModelSource;
  device: Device;
  hasBoxes: boolean;
  /** The types that were taught on this page. */
  taughtTypes: readonly string[];
  palette: Palette;
}

export const getModelName = (source: ModelSource): string => (source instanceof File ? source.name : source);

export const getModelFileName = (source: ModelSource): string =>
  source instanceof File ? source.name : `${source}.sortal`;

export const hasLabels = ({ typer }: Model): boolean => typer.labels.length > 0;

export async function loadModel(
  source: ModelSource,
  options: LoadOptions & { device: Device },
): Promise<Model> {
  const typer = await load({ ...options, model: source });
  const hasBoxes = await detectBoxes(typer);
  const palette = new Palette(typer.taxonomy);
  return { typer, source, device: options.device, hasBoxes, taughtTypes: [], palette };
}

/** Returns a new model that also has the type `path`. Every span in `examples` is labeled with `path`. */
export async function teachType(model: Model, path: string, examples: readonly Example[]): Promise<Model> {
  const typer = await model.typer.teach(
    examples.map(({ text, spans }) => ({ text, spans: spans.map((span) => ({ ...span, label: path })) })),
  );
  const name = getModelFileName(model.source).replace(/(-taught)?(\.sortal)?$/i, "-taught.sortal");
  return {
    ...model,
    typer,
    source: new File([await typer.save()], name),
    taughtTypes: [...model.taughtTypes, path],
  };
}

/** Uses an empty batch, whose options are still validated against the model. */
async function detectBoxes(typer: Typer): Promise<boolean> {
  try {
    await typer.type([], { boxes: true });
    return true;
  } catch (error) {
    if (error instanceof SortalError && error.code === "option") return false;
    throw error;
  }
}
