"""The text that a reader extracts from a file, written block by block."""

from agentlab.dossier.corpus.passages import Block, Document, PlaceKind


class Draft:
    """Remembers which line or page each word came from."""

    def __init__(self, kind: PlaceKind) -> None:
        self._kind = kind
        self._parts: list[str] = []
        self._blocks: list[Block] = []
        self._starts: list[int] = []
        self._block_start = self._length = 0
        self._gap = ""

    def write(self, words: str, place: int) -> None:
        """Add words from this line or page, with single spaces around them."""
        if words[:1].isspace():
            self._gap = self._gap or " "
        if stripped := words.strip():
            if self._length > self._block_start:
                self._append(self._gap)
            self._starts += [self._length] * (place - len(self._starts))
            self._append(stripped)
            self._gap = " " if words[-1].isspace() else ""

    def break_line(self) -> None:
        self._gap = "\n"

    def end_block(self, level: int = 0, columns: str = "") -> None:
        if self._length > self._block_start:
            self._blocks.append(Block(self._block_start, self._length, level, columns))
            self._append("\n" if columns else "\n\n")
        self._block_start, self._gap = self._length, ""

    def end_section(self, level: int) -> None:
        if self._blocks:
            self._blocks.append(Block(self._length, self._length, level))

    def finish(self, title: str) -> Document:
        self.end_block()
        return Document("".join(self._parts), self._blocks, self._kind, self._starts, title)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)
