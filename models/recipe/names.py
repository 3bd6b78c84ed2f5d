"""Substitutes names from the gazetteers and the written lists into labeled sentences."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from places import read_gazetteer, read_names
from sentences import Part, Sentence
from steps import WRITTEN_DATA_DIRECTORY
from taxonomy import CLASS_BY_NAME, UNKNOWN, expand_classes

# The class of each kind of gazetteer entry, by a pattern for the kind.
GAZETTEER_KINDS = {
    "nasdaq": {"company": "company"},
    "osm-brands": {
        "brands/(shop|office|amenity/(bank|fuel))": "company",
        "operators/office/gov": "government",
    },
    "world-cities": {"city": "city", "region": "region"},
    "codex": {
        "human$": "person",
        "musical group": "performing_group",
        "university": "education",
        "political party": "political_party",
        "airline|record label": "company",
    },
    "corpora": {
        "corporations/fortune": "company",
        "corporations/charities": "organization",
        "corporations/newspapers": "media",
        "governments/us_federal": "government",
        "medicine/drugs": "treatment",
        "medicine/hospitals": "hospital",
        "film-tv/tv_shows": "broadcast",
    },
}
# The number of best-known names of a list that are trained on twice as often.
REPEATED_NAME_COUNTS = {"company": 700, "country": 300, "region": 150, "city": 150, "software": 150}
REGION_AFFIX = r"^(Province|State|Region|Departamento) (of|de) | (Province|State|Region|County|Sheng|Shi)$"
MAX_FRAME_TOKENS = 20


class NameSampler:
    def __init__(self, sentences: list[Sentence], rng: random.Random) -> None:
        """`sentences` supply further names, and the frames that well-known names are substituted into."""
        self.rng = rng
        list_paths = sorted((WRITTEN_DATA_DIRECTORY / "names").glob("*.txt"))
        self.well_known_names = {path.stem: read_names(path.stem) for path in list_paths}
        self.other_names: dict[str, list[str]] = defaultdict(list)
        for gazetteer, class_names in GAZETTEER_KINDS.items():
            for name, kind in read_gazetteer(gazetteer):
                if re.fullmatch(r"[A-Z][A-Za-zÀ-ž&.' -]{2,32}", name):
                    for pattern, class_name in class_names.items():
                        if re.match(pattern, kind):
                            self.other_names[class_name].append(name)
        personal_names = 8 * read_gazetteer("popular-names") + read_gazetteer("name-databases")
        for name, kind in personal_names:
            if re.fullmatch(r"[A-ZÀ-Ž][a-zà-ž]{2,}", name):
                self.other_names[kind.split("/")[0]].append(name)

        self.frames: dict[str, list[tuple[Sentence, int]]] = defaultdict(list)
        for sentence in sentences:
            for index, (text, classes) in enumerate(sentence.parts):
                if classes and not text.islower():
                    class_name = classes[0].rsplit("/", 1)[-1]
                    self.other_names[class_name].append(text)
                    if sentence.estimate_token_count() <= MAX_FRAME_TOKENS:
                        self.frames[class_name].append((sentence, index))

    def sample_person(self, word_count: int) -> str:
        forename, surname = (self.rng.choice(self.other_names[kind]) for kind in ("forename", "surname"))
        if word_count == 1:
            return self.rng.choice([forename, surname])
        return self.rng.choice([f"{forename} {surname}", self.rng.choice(self.other_names["person"])])

    def sample_mention(self, class_name: str, word_count: int = 2) -> Part:
        if class_name == "person":
            # A sampled name may belong to a well-known person of any occupation.
            return Part(self.sample_person(word_count), expand_classes("person/*"))
        is_well_known = class_name in self.well_known_names and self.rng.random() < 0.5
        names = self.well_known_names if is_well_known else self.other_names
        return Part(self.rng.choice(names[class_name]), expand_classes(class_name))

    def substitute_names(self, sentence: Sentence) -> Sentence:
        """Replaces each mention whose class does not depend on the wording around it."""

        def convert(part: Part) -> Part:
            class_name = part.classes[0].rsplit("/", 1)[-1] if part.classes else UNKNOWN
            if part.classes and part.classes[0].startswith("/person"):
                class_name = "person"
            if class_name not in self.well_known_names or class_name in ("nationality", "disease"):
                return part
            text, classes = self.sample_mention(class_name, len(part.text.split()))
            return Part(match_case(text, part.text), classes)

        return sentence.map_parts(convert)

    def generate_well_known_sentences(self) -> Iterator[Sentence]:
        """Each well-known name in a short sentence. Some frames are of another class of the same branch, or
        empty, so that the name itself has to decide."""
        for class_name, names in self.well_known_names.items():
            path = CLASS_BY_NAME[class_name]
            frame_classes = [class_name] * 3
            if path.startswith("/person"):
                frame_classes += ["person"] * 3
            elif class_name in ("city", "region", "country"):
                frame_classes += ["city", "country"]
            for name in names + names[: REPEATED_NAME_COUNTS.get(class_name, 0)]:
                yield self.fill_frame(Part(name, (path,)), frame_classes)

    def generate_place_sentences(self) -> Iterator[Sentence]:
        """More regions, cities and nationalities, which context seldom tells apart."""
        cities = {name for name, kind in read_gazetteer("world-cities") if kind == "city"}
        regions = {
            re.sub(REGION_AFFIX, "", name)
            for name, kind in read_gazetteer("world-cities")
            if kind == "region"
        }
        large_cities = [name for name, kind in read_gazetteer("codex") if kind == "big city"]
        names_by_class = {
            "region": 3 * self.well_known_names["region"]
            + sorted(name for name in regions - cities if re.fullmatch(r"[A-Z][a-zà-ž]+", name)),
            "city": self.well_known_names["city"] + [name for name in large_cities if name in cities],
            "nationality": self.well_known_names["nationality"],
        }
        for class_name, names in names_by_class.items():
            frame_classes = [class_name] if class_name == "nationality" else ["region", "city", "country"]
            yield from (
                self.fill_frame(Part(name, expand_classes(class_name)), frame_classes) for name in names
            )

    def fill_frame(self, mention: Part, frame_classes: list[str]) -> Sentence:
        frames = self.frames[self.rng.choice(frame_classes)]
        if not frames or self.rng.random() < 0.15:
            return Sentence((mention,))
        frame, index = self.rng.choice(frames)
        return replace(frame, parts=(*frame.parts[:index], mention, *frame.parts[index + 1 :]))


def match_case(text: str, original_text: str) -> str:
    if original_text.islower():
        return text.lower()
    return text.upper() if original_text.isupper() and len(original_text) > 5 else text
