// The editor's sample texts, by topic. The first is shown on load.

export const SAMPLE_TEXTS: Record<string, string> = {
  Science:
    "The mathematician Alan Turing proved the Central Limit Theorem for himself while he was a student at the University of Cambridge. During the Second World War he used Bayes' Theorem to break codes. He then moved to Manchester, where he tested the Riemann Hypothesis on a computer. The Turing Award is named after him.",
  Music:
    "The trumpeter Miles Davis left Illinois for New York in 1944 to study at the Juilliard School, but he learnt more from playing bebop with the saxophonist Charlie Parker. He recorded Kind of Blue for Columbia Records, with John Coltrane on tenor saxophone. In 1970 he played at the Isle of Wight Festival.",
  Medicine:
    "The biologist Alexander Fleming noticed penicillin at St Mary's Hospital in London. Howard Florey purified it at the University of Oxford during the Second World War. It cured pneumonia and syphilis.",
  Travel:
    "We landed at Lisbon Airport, crossed the Tagus River by ferry, and spent the evening listening to fado. The next day we drove a rented Renault Clio to Porto, and then went surfing in the Atlantic Ocean.",
};
