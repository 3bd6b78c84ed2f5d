// Compile-time checks that the types generated from Rust keep their released shapes. types.test.js compiles this file.
import type { Box, Candidate, Entity, Example, Group, Label, Span } from "sortal";

type IsEquivalent<Actual, Expected> = [Actual, Expected] extends [Expected, Actual] ? true : false;
type Assert<Condition extends true> = Condition;

interface ExpectedEntity extends Span {
  text: string;
  type: string | null;
  confidence: number;
  score: number;
  unknown: number;
  nearest: string;
  candidates?: Candidate[];
  labels?: Label[];
  box?: Box;
}

interface ExpectedGroup {
  name: string;
  parent: string | null;
  mentions: (Span & { text: string; input: number })[];
  examples: Example[];
}

export type Assertions = [
  Assert<IsEquivalent<Box, { min: number[]; max: number[] }>>,
  Assert<IsEquivalent<Candidate, { type: string; score: number }>>,
  Assert<IsEquivalent<Label, { label: string; score: number }>>,
  Assert<IsEquivalent<Entity, ExpectedEntity>>,
  Assert<IsEquivalent<Example, { text: string; spans: readonly (Span & { label: string })[] }>>,
  Assert<IsEquivalent<Group, ExpectedGroup>>,
];
