"""Model texts made on the spot: scrambled copies of problems, and long files."""

import random
import re
import string

NAME = r"[A-Za-z_]\w*(?:\.\w+)*"
COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
SECTION = r"private|interface|external"
DECLARATIONS = re.compile(rf"\b({SECTION})\b([^#]*?)(?=\b(?:{SECTION}|lazy|atom|endmodule)\b|#)")
ATOM = r"(?:\b(?:lazy|event)\s+)?\batom\b(?:(?!\bendatom\b).)*\bendatom\b"
# A blank line ends the list of components.
COMPOSITION = re.compile(
    r"^(\w+\s*:=\s*)(?:hide\b(.*?)\bin\b)?(.*?)(?=\bendhide\b|\n\n|\Z)", re.DOTALL | re.MULTILINE
)


def scrambled(text: str, seed: int) -> str:
    """The same model with other names for its variables, and all its lists in another order."""
    dice = random.Random(seed)
    variables: list[str] = []

    def shuffled(items: list[str]) -> list[str]:
        return dice.sample(items, len(items))

    def names(listed: str) -> str:
        found = re.findall(NAME, listed)
        variables.extend(found)
        return ", ".join(shuffled(found))

    def declarations(match: re.Match[str]) -> str:
        groups = [group.split(":", 1) for group in match[2].split(";") if group.strip()]
        return f"{match[1]} {'; '.join(shuffled([f'{names(n)} : {t.strip()}' for n, t in groups]))}\n"

    def atoms(match: re.Match[str]) -> str:
        return "\n".join(shuffled(re.findall(ATOM, match[0], re.DOTALL))) + "\n"

    def composition(match: re.Match[str]) -> str:
        hidden = f"hide {names(match[2])} in" if match[2] else ""
        components = [component.strip() for component in match[3].split("||")]
        for renaming in re.findall(r":=([^\]]*)\]", match[3]):
            names(renaming)
        return f"{match[1]}{hidden}\n" + "\n|| ".join(shuffled(components)) + "\n"

    text = DECLARATIONS.sub(declarations, COMMENT.sub("", text))
    text = re.sub(rf"(?:{ATOM}\s*)+", atoms, text, flags=re.DOTALL)
    text = COMPOSITION.sub(composition, text)
    old = shuffled(sorted(set(variables)))
    new = {name: f"{dice.choice(string.ascii_lowercase)}_{number}" for number, name in enumerate(old)}
    return re.sub(rf"(?<![\w$#.]){NAME}", lambda match: new.get(match[0], match[0]), text)


def cell(name: str, own: str, before: str) -> str:
    return f"""module {name}
  external {before} : (0..3)
  interface {own} : (0..3)
  lazy atom controls {own} reads {own}, {before}
    init
      [] true -> {own}' := 0
    update
      [] {own} != {before} -> {own}' := {before}
      [] {own} = {before} -> {own}' := {own} + 1
  endatom
endmodule
"""


def ring_of_instances(size: int) -> str:
    """`Impl` and `Spec`, as renamed copies of one module."""
    ring = "\n  || ".join(f"Cell[own, before := v{at}, v{(at - 1) % size}]" for at in range(size))
    return f"{cell('Cell', 'own', 'before')}Impl := {ring}\nSpec := {ring}\n"


def ring_of_modules(size: int) -> str:
    """`Impl` and `Spec`, with a module written out for each cell."""
    cells = "".join(cell(f"Cell{at}", f"v{at}", f"v{(at - 1) % size}") for at in range(size))
    ring = "\n  || ".join(f"Cell{at}" for at in range(size))
    return f"{cells}Impl := {ring}\nSpec := {ring}\n"
