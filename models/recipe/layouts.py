"""Text that is not prose: markup, tables, lists, headlines, and the templates of mail and code."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from names import NameSampler
from sentences import Part, Sentence
from steps import WRITTEN_DATA_DIRECTORY

# In each pair, `|` separates the text before from the text after.
MENTION_MARKUP = [
    *("**|**", "*|*", "_|_", "[|]({url})", "[[|]]", "<b>|</b>", "<em>|</em>", '<a href="/{word}">|</a>'),
    *('<span class="{word}">|</span>', "'|'", '"|"', "(|)", "|*", "|🙂", "🙂|", "|[{number}]"),
]
SENTENCE_MARKUP = [
    *("# |", "## |", "- |", "* |", "> |", "{number}. |", "<p>|</p>", "<li>|</li>", "<h2>|</h2>", "// |"),
    *('<div id="{name}">|</div>', "<td>|</td><br/>", "| {url}", "| See `{name}()`.", "Subject: |", "| 🙂"),
    *('{{"{word}": "|"}}', "[{number}:{number}] |", "| Write to {email}.", "FYI: |"),
]
CELL_SEPARATORS = [" | ", " | ", " | ", ", ", ",", ";", "; ", " / ", " - ", "</li><li>", "</td><td>", " & "]
CELL_SLOTS = [
    "full",
    "full",
    "full",
    "first",
    "city",
    "city",
    "country",
    "region",
    "company",
    "organization",
    "software",
    "number",
    "Word",
]
WORD_LISTS = {
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Mon Tue Wed Thu Fri",
    "month": "January February March April May June July August September October November December Jan Mar Dec",
    "ending": "com com org net io dev co.uk",
    "extension": "js ts py rs json md txt png pdf html",
}
TEMPLATE_SLOT = r"(\{\{|\}\}|\{\w+\})"


class LayoutWriter:
    def __init__(self, sentences: list[Sentence], names: NameSampler, rng: random.Random) -> None:
        self.names, self.rng = names, rng
        self.sentences = [each for each in sentences if each.estimate_token_count() <= 22]
        unlabeled_text = " ".join(part.text for each in sentences for part in each.parts if not part.classes)
        word_counts = Counter(re.findall(r"\b[a-z]{4,10}\b", unlabeled_text))
        self.words: list[str] = [word for word, _ in word_counts.most_common(3000)]
        self.templates = (WRITTEN_DATA_DIRECTORY / "templates.txt").read_text().splitlines()

    def sample_word(self) -> str:
        return self.rng.choice(self.words)

    def fill_slot(self, slot: str) -> Part:
        rng, word, other_word = self.rng, self.sample_word(), self.sample_word()
        if slot in ("first", "last", "full"):
            return self.names.sample_mention("person", 2 if slot == "full" else 1)
        if slot in WORD_LISTS:
            return Part(rng.choice(WORD_LISTS[slot].split()))
        if slot in ("email", "url"):
            host = f"{word}.{self.fill_slot('ending').text}"
            slug = re.sub(r"\W+", rng.choice("._-"), self.names.sample_person(2).lower())
            url = f"{rng.choice(['https://', 'www.'])}{host}/{rng.choice([slug, other_word])}"
            return Part(f"{slug}@{host}" if slot == "email" else url)
        texts = {
            "word": word,
            "Word": word.title(),
            "WORD": word.upper(),
            "name": rng.choice([word, word + other_word.title(), f"{word}_{other_word}"]),
            "Name": word.title() + rng.choice(["", other_word.title()]),
            "number": str(rng.randrange(10 ** rng.randint(1, 4))),
        }
        return Part(texts[slot]) if slot in texts else self.names.sample_mention(slot)

    def fill_template(self, template: str) -> list[Part]:
        """A slot is `{name}`, and `{{` and `}}` stand for braces."""
        return [
            self.fill_slot(field[1:-1])
            if re.fullmatch(r"\{\w+\}", field)
            else Part({"{{": "{", "}}": "}"}.get(field, field))
            for field in re.split(TEMPLATE_SLOT, template)
        ]

    def surround_parts(self, parts: list[Part], markups: list[str], probability: float) -> list[Part]:
        before, after = self.rng.choice(markups).split("|") if self.rng.random() < probability else ("", "")
        return self.fill_template(before) + parts + self.fill_template(after)

    def write_markup(self) -> Sentence:
        parts: list[Part] = []
        for part in self.rng.choice(self.sentences).parts:
            parts += self.surround_parts([part], MENTION_MARKUP, 0.5 if part.classes else 0.03)
        return Sentence(tuple(self.surround_parts(parts, SENTENCE_MARKUP, 0.6)))

    def write_template(self) -> Sentence:
        return Sentence(tuple(self.fill_template(self.rng.choice(self.templates))))

    def write_headline(self) -> Sentence:
        def capitalize(part: Part) -> Part:
            pattern = r"(?<!')\b[a-z]{4,}" if is_title_case else r"(?<!')\b[a-z]+"
            return Part(re.sub(pattern, lambda match: match[0].title(), part.text), part.classes)

        is_title_case = self.rng.random() < 0.6
        return self.rng.choice(self.sentences).map_parts(capitalize)

    def write_row(self) -> Sentence:
        """A name alone, a list of one kind, or a table row."""
        slots = self.rng.choices(CELL_SLOTS, k=self.rng.choice([1, 1, 2, 3, 4]))
        if self.rng.random() < 0.4:
            slots = slots[:1] * len(slots)
        separator = Part(self.rng.choice(CELL_SEPARATORS))
        return Sentence(tuple(part for slot in slots for part in (separator, self.fill_slot(slot)))[1:])

    def write_joined_sentences(self) -> Sentence:
        """Two sentences with no punctuation between them, as where a line break is taken for wrapping."""
        while True:
            first, second = (self.names.substitute_names(each) for each in self.rng.sample(self.sentences, 2))
            ends_with_name = first.mentions and first.parts[-1].text in ("", ".", "?")
            if ends_with_name and second.mentions and not second.parts[0].text:
                return replace(first, parts=(*first.parts[:-1], Part(" "), *second.parts))

    def generate_sentences(self) -> Iterator[Sentence]:
        writers = [
            (700, self.write_markup),
            (900, self.write_template),
            (700, self.write_headline),
            (1500, self.write_row),
            (350, self.write_joined_sentences),
        ]
        return (write() for count, write in writers for _ in range(count))
