"""JSON Lines, and JSON. Every key is kept, in its place."""

from pathlib import Path
from typing import IO

from fusen.formats import ReadOptions
from fusen.formats.json_values import read_objects, values_by_line, write_array, write_lines
from fusen.formats.lines import extension, file_name, read_blocks
from fusen.masking.fields import Rewriter
from fusen.masking.trees import Tree


def rewrite_json(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    start = next(filter(None, map(str.lstrip, read_blocks(path, options))), "")
    read, write = read_objects, write_array if start.startswith("[") else write_lines
    if extension(file_name(path, options)) != ".json" and start.partition("\n")[0].strip() not in ("[", "{"):
        read, write = values_by_line, write_lines  # where an array is one record, such as a conversation
    trees = (Tree.of(value, {"record": number}) for number, (value, _) in enumerate(read(path, options), 1))
    write((tree.rewritten() for tree in rewrite(trees)), file)
