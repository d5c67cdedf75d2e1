"""JSON Lines, and JSON. Every key is kept, in its place."""

from pathlib import Path
from typing import IO

from fusen.formats import ReadOptions
from fusen.formats.json_values import read_objects, write_array, write_lines
from fusen.formats.lines import read_blocks
from fusen.masking.fields import Rewriter
from fusen.masking.trees import Tree


def rewrite_json(path: Path, options: ReadOptions, file: IO[bytes], rewrite: Rewriter) -> None:
    is_array = next(filter(None, map(str.lstrip, read_blocks(path, options))), "").startswith("[")
    values = enumerate(read_objects(path, options), 1)
    trees = rewrite(Tree.of(value, {"record": number}) for number, (value, _) in values)
    (write_array if is_array else write_lines)((tree.rewritten() for tree in trees), file)
