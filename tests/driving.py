"""Using the labelling page as a person does: with the mouse and keys. The benchmarks use it too."""

import shutil

# A character's left and right edge and its middle height. It counts code points on its own, to check the page.
_BOX = """([start]) => {
  const node = document.querySelector('#text .letters').firstChild, characters = [...node.data];
  const range = document.createRange(), at = characters.slice(0, start).join('').length;
  range.setStart(node, at);
  range.setEnd(node, at + characters[start].length);
  const box = [...range.getClientRects()].at(-1);
  return [box.left, box.right, box.top + box.height / 2];
}"""


def launch(playwright):
    arguments = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    return playwright.chromium.launch(executable_path=chromium(), args=arguments)


def chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def drag(page, start, end):
    (left, _, top), (_, right, bottom) = page.evaluate(_BOX, [start]), page.evaluate(_BOX, [end - 1])
    page.mouse.move(left + 1, top)
    page.mouse.down()
    page.mouse.move(right - 1, bottom, steps=2)
    page.mouse.up()


def point_at(page, offset):
    left, right, middle = page.evaluate(_BOX, [offset])
    page.mouse.move((left + right) / 2, middle, steps=2)


def click(page, offset):
    point_at(page, offset)
    page.mouse.down()
    page.mouse.up()


def shown_id(page):
    return page.text_content("#document-id")


def press_and_wait(page, key):
    """Press a key that leads to another document, or to none."""
    before = shown_id(page)
    page.keyboard.press(key)
    page.wait_for_function("before => document.getElementById('document-id').textContent !== before", arg=before)


def label_from_gold(page, spans, keys):
    """Mark exactly these spans, leave the remaining suggestions, and go on."""
    for span in spans:
        page.keyboard.down("Alt")
        drag(page, span.start, span.end)
        page.keyboard.up("Alt")
        page.keyboard.press(keys[span.label])
    press_and_wait(page, "Shift+Enter")
