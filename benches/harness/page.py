"""Puts results between the markers of a Markdown page."""

from pathlib import Path

from .tools import Failure

END = "<!-- end -->"


def replaced(text: str, section: str, content: str) -> str:
    begin = f"<!-- benches/run: {section} -->"
    before, _, rest = text.partition(begin)
    _, found, after = rest.partition(END)
    if not found:
        raise Failure(f"the page lacks the lines {begin} and {END}")
    return f"{before}{begin}\n\n{content}\n{END}{after}"


def filled(page: Path, sections: dict[str, str]) -> str:
    text = page.read_text(encoding="utf-8")
    for section, content in sections.items():
        text = replaced(text, section, content)
    return text


def save(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
