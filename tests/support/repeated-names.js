// Texts in which a shortened name follows its full mention.

/** These are also names of locations or companies, so a sentence without context does not identify a person. */
export const SURNAMES = ["Preston", "Hamilton", "Bristol", "Orlando", "Lincoln", "Dell"];

export const INTRODUCTIONS = SURNAMES.map(
  (surname) => `The senator Maria ${surname} said that she would vote against the bill.`,
).join(" ");

export const BARE_MENTIONS = SURNAMES.map(
  (surname) => `Nobody in the room had heard very much about ${surname} before.`,
).join(" ");

/** Returns a text of about 1,200 characters per section. Only its start has the full names. */
export function generateRepeatedNamesText(sectionCount) {
  const filler = "😀 It rained for most of the afternoon, and everybody stayed inside. ".repeat(12);
  return `${INTRODUCTIONS}\n\n${`${filler}${BARE_MENTIONS}\n\n`.repeat(sectionCount)}`;
}
