"""The shipped models' classes, and sets of them."""

from steps import WRITTEN_DATA_DIRECTORY

# The classes that a label allows, the most likely one first.
ClassSet = tuple[str, ...]

UNKNOWN = "unknown"
# Each class, with the Few-NERD type that it scores as.
FEW_NERD_TYPES = dict(
    line.split("\t") for line in (WRITTEN_DATA_DIRECTORY / "taxonomy.tsv").read_text().splitlines()
)
CLASSES: ClassSet = tuple(FEW_NERD_TYPES)
CLASS_BY_NAME = {path.rsplit("/", 1)[1]: path for path in CLASSES} | {UNKNOWN: UNKNOWN}


def expand_classes(names: str) -> ClassSet:
    """Expands space-separated `names`: the last component of a class, or `root/*` for a whole branch."""
    classes: list[str] = []
    for name in names.split():
        if name.endswith("/*"):
            classes += [path for path in CLASSES if path.split("/")[1] == name.removesuffix("/*")]
        else:
            classes.append(CLASS_BY_NAME[name])
    return tuple(dict.fromkeys(classes))
